// Rule: a hash serves only the bytes that it was computed from.
// Aims at: hash-once
import harness;

struct Scope { int[string] names; Scope* outer; }

int orZero(const int* found) { return found ? *found : 0; }

pragma(inline, false) int control(Scope* inner, string name)
{
    for (; inner; inner = inner.outer)
        if (auto found = name in inner.names)
            return *found;
    return -1;
}

pragma(inline, false) int storeBetween(int[string] first, int[string] second, char[] key, char* other)
{
    const before = key in first;
    *other = 'b';
    return orZero(before) + orZero(key in second);
}

pragma(inline, false) void change(char[] key) { key[0]++; }

pragma(inline, false) int callBetween(int[string][] tables, char[] key)
{
    int total;
    foreach (table; tables)
    {
        if (auto found = key in table)
            total += *found;
        change(key);
    }
    return total;
}

/// The key's bytes are a value of the table.
pragma(inline, false) int keyInTable(char[1][string] first, int[string] second, const(char)[] key)
{
    (*(key in first))[0] = 'b';
    return orZero(key in second);
}

/// The outer loop brings a new key, and an empty table needs no hash.
pragma(inline, false) int nextKey(int[string][] tables, string[] keys)
{
    int total;
    foreach (key; keys)
        foreach (table; tables)
            if (auto found = key in table)
                total += *found;
    return total;
}

pragma(inline, false) int constants(ref int[string] narrow, ref int[wstring] wide)
{
    narrow[""] += 1;
    narrow["\xFF\x80c"] += 10;
    narrow["longer than eight"[7 .. 11]] += 100;
    wide["wide"w] += 1000;
    return narrow[""] + narrow["\xFF\x80c"] + narrow["than"] + wide["wide"w];
}

pragma(inline, false) int at(Key)(int[Key] table, Key key) { return table.get(key.idup, -1); }

int main()
{
    int[string] emptied = ["a": 0];
    emptied.remove("a");
    auto chain = new Scope(null, new Scope(emptied, new Scope(["a": 1], new Scope(["a": 2, "far away": 3, "": 4]))));
    expect("near", control(chain, "a"), 1);
    expect("far", control(chain, "far away"), 3);
    expect("no bytes", control(chain, ""), 4);
    expect("nowhere", control(chain, "b"), -1);
    auto key = "a".dup;
    expect("a store between", storeBetween(["a": 1], ["a": 10, "b": 20], key, key.ptr), 21);
    expect("a call between", callBetween([["a": 1], ["a": 10, "b": 20], ["c": 300]], "a".dup), 321);
    char[1][string] letters;
    letters["a"] = 'a';
    expect("the key is a value", keyInTable(letters, ["a": 1, "b": 2], letters["a"][]), 2);
    expect("the next key", nextKey([null, emptied, ["a": 1, "b": 10], ["b": 100]], ["a", "b"]), 111);
    int[string] narrow;
    int[wstring] wide;
    expect("constants", constants(narrow, wide), 1111);
    expect("found without the constant", at(narrow, "") + at(narrow, "\xFF\x80c") + at(narrow, "than") + at(wide, "wide"w), 1111);
    return verdict();
}
