// Rule: a block that only a handler or a scope guard reads is live at every call that may throw.
// Aims at: early-free
import harness;

enum size = 40_000;

pragma(inline, false) void churnThenThrow(int seed)
{
    __gshared int[] taken;
    foreach (i; 0 .. 4)
    {
        taken = new int[size];
        taken[] = -1;
    }
    if (seed)
        throw new Exception("stop");
}

pragma(inline, false) void fill(int[] array, int value) { array[] = value; }

pragma(inline, false) int subject(int seed)
{
    auto scratch = new int[size];
    fill(scratch, seed + 4);
    try
        churnThenThrow(seed);
    catch (Exception)
        return scratch[size / 2];
    return 0;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("value read by the handler", subject(one), 5);
    return verdict();
}
