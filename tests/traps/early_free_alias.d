// Rule: a block is dead when its last alias is, not when the variable that named it moves on.
// Growing, concatenating and removing all leave the old block to its other users.
// Aims at: early-free
import harness;

pragma(inline, false) long subject(int seed, int rounds)
{
    int[] grown = [seed, seed + 1, seed + 2];
    const beforeGrowth = grown[1 .. $];
    foreach (i; 0 .. rounds)
        grown ~= i;

    int[] joined = [seed + 3, seed + 4];
    const(int)* beforeJoin = &joined[1];
    foreach (i; 0 .. rounds)
        joined = joined ~ i;

    int[int] table = [seed: seed + 6];
    const(int)* removed = seed in table;
    table.remove(seed);

    recycleHeap();
    expect("lengths", grown.length + joined.length, 2 * rounds + 5);
    return beforeGrowth[1] * 100L + *beforeJoin * 10L + *removed;
}

pragma(inline, false) long last(const long[] all) { return all[$ - 1]; }
pragma(inline, false) long control() { return last(new long[10_000]); }

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("values in the old blocks", subject(one, 200 * one), 357);
    expect("control", control(), 0);
    return verdict();
}
