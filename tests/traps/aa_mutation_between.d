// Rule: two lookups are one only if nothing between them can change the table (through any
// alias), the variable that holds it, or the bytes of the key.
// Aims at: lookup
import harness;

pragma(inline, false) void subject(int[int] table, int[int] twin, int key)
{
    const missing = key in table;
    twin[key] = 5;
    expect("inserted through an alias", (missing is null) + ((key in table) !is null), 2);

    const first = table[key];
    twin.remove(key);
    twin[key] = 6;
    expect("removed and inserted again", first * 10 + table[key], 56);

    twin.clear();
    expect("cleared", (key in table) is null, 1);

    int[int] lazyTable;
    if (key !in lazyTable)
        lazyTable[key] = 8;
    expect("null table made by the insert", lazyTable.get(key, -1), 8);
}

pragma(inline, false) int subjectKey(int[string] table, char[] key, char[] sameBytes)
{
    const before = *(key in table);
    sameBytes[0] = 'b';
    return before * 10 + *(key in table);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    int[int] table = [-1: 0];
    subject(table, table, one);
    char[2] key = "ax";
    expect("key bytes changed", subjectKey(["ax": one, "bx": 2], key, key), 12);
    return verdict();
}
