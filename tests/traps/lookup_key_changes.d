// Rule: two lookups are one only if the key, and the bytes that it points to, are unchanged.
// Aims at: lookup
import harness;

pragma(inline, false) int scalar(int[int] table, ref int key, ref int maybeKey)
{
    if (key !in table)
        return -1;
    ++maybeKey;
    return table[key];
}

pragma(inline, false) int text(int[const(char)[]] table, const(char)[] key, char[] maybeKey)
{
    if (key !in table)
        return -1;
    maybeKey[0] = 'b';
    return table[key];
}

// The key is a value in the table, changed through the first lookup's result.
pragma(inline, false) int ownValue(int[int] table, ref int key)
{
    auto found = key in table;
    *found = 2;
    return table[key];
}

pragma(inline, false) int control(int[int] table, int key) { return key in table ? table[key] : -1; }

int main(string[] args)
{
    const one = cast(int) args.length;
    int key = one;
    expect("variable", scalar([1: 10, 2: 20], key, key), 20);
    auto letters = "a".dup;
    expect("bytes", text(["a": 10, "b": 20], letters, letters), 20);
    auto table = [1: one, 2: 20];
    expect("value of the table", ownValue(table, table[1]), 20);
    expect("control", control([1: 10], one), 10);
    return verdict();
}
