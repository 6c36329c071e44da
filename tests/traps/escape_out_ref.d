// Rule: a store through an out, ref or hidden result parameter is an escape.
// Aims at: returned
import harness;

struct Wide { long[4] padding; int* cell; }

pragma(inline, false) Wide subject(int seed, out int* first, ref int[] second)
{
    first = new int(seed + 10);
    second = [seed + 20, seed + 21];
    Wide result;
    result.cell = new int(seed + 30);
    return result;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    int* first;
    int[] second;
    auto wide = subject(one, first, second);
    recycleHeap();
    expect("out", *first, 11);
    expect("ref", second[1], 22);
    expect("hidden result", *wide.cell, 31);
    return verdict();
}
