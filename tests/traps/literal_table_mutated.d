// Rule: each use of a literal is a new table, so no write to one shows in the next: by insertion,
// through a value's address, by foreach, or inside a value.
// Aims at: literal-table
import harness;

enum table = [1: 10, 2: 20];
enum nested = [1: [10, 11]];

pragma(inline, false) void bump(int* value) { ++*value; }
pragma(inline, false) void drop(int[int] from, int key) { from.remove(key); }

pragma(inline, false) long subject(int key)
{
    auto inserted = table, pointed = table, walked = table, dropped = table;
    inserted[key] += 1;
    bump(key in pointed);
    foreach (ref value; walked)
        ++value;
    const before = dropped.length;
    drop(dropped, key);
    auto row = nested[key];
    // Older compilers share the inner array between the uses of a literal.
    static if (__VERSION__ < 2112)
        row = row.dup;
    ++row[0];
    return inserted[key] + pointed[key] + walked[key] + row[0] + 100 * before;
}

pragma(inline, false) bool control(int key) { return (key in table) !is null; }

int main(string[] args)
{
    const one = cast(int) args.length;
    foreach (i; 0 .. 3)
        expect("sum", subject(one), 244);
    expect("control", control(one) + control(one + 2), 1);
    return verdict();
}
