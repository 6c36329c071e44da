// Rule: a lookup stays in a loop that may change the table, under any of its names.
// Aims at: lookup
import harness;

pragma(inline, false) int subject(int[int] table, int[int] maybeSame, int key, int rounds)
{
    int digits;
    foreach (i; 0 .. rounds)
    {
        const found = key in table;
        digits = digits * 10 + (found ? *found : 9);
        if (i == 0)
            maybeSame.remove(key);
        if (i == 1)
            maybeSame[key] = 5;
        if (i == 2)
            maybeSame.clear();
    }
    return digits;
}

pragma(inline, false) int neverRuns(int[int] table, int key, int rounds)
{
    int total;
    foreach (i; 0 .. rounds)
        total += table[key];
    return total;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    auto table = [1: 3];
    expect("values seen", subject(table, table, one, 4 * one), 3959);
    expect("missing key in a loop that never runs", neverRuns(table, one, one - 1), 0);
    return verdict();
}
