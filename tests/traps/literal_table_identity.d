// Rule: two uses of a literal are distinct tables with distinct entries, and a literal with a
// run-time part is not constant.
// Aims at: literal-table
import harness;

enum table = [1: 10, 2: 20];

pragma(inline, false) bool same(const int[int] a, const int[int] b) { return a is b; }
pragma(inline, false) const(int)* entry(int key) { return key in table; }
pragma(inline, false) int variable(int value) { return [1: 10, 2: value][2]; }

pragma(inline, false) bool repeats(int rounds)
{
    int[int] previous;
    bool repeated;
    foreach (i; 0 .. rounds)
    {
        auto current = table;
        repeated |= same(current, previous);
        previous = current;
    }
    return repeated;
}

pragma(inline, false) bool control(int key) { return (key in table) !is null; }

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("same table", repeats(3 * one), false);
    expect("same entry", entry(one) is entry(one), false);
    expect("run-time value", variable(one) * 10 + variable(one + 1), 12);
    expect("control", control(one) + control(one + 2), 1);
    return verdict();
}
