// Rule: each call returns a distinct block, whether calls follow each other, loop or nest.
// Aims at: returned
import harness;

pragma(inline, false) int[] pair(int value) { return [value, value + 1]; }

pragma(inline, false) int[] swapped(const(int)[] array)
{
    auto result = new int[2];
    result[0] = array[1];
    result[1] = array[0];
    return result;
}

pragma(inline, false) void subject(int seed, int rounds)
{
    const a = pair(seed), b = pair(seed + 5);
    expect("two calls", a[0] * 10 + b[0], 16);

    int[][4] all;
    foreach (i; 0 .. rounds)
        all[i] = pair(i);
    expect("calls in a loop", all[0][1] * 100 + all[1][1] * 10 + all[3][1], 124);

    auto current = pair(seed);
    foreach (i; 1 .. rounds)
        current = swapped(current);
    expect("result fed back", current[0] * 10 + current[1], 21);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one, 4 * one);
    return verdict();
}
