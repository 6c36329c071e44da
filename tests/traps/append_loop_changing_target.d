// Rule: a cached capacity belongs to one slice: the loop may move on to another array, or pop.
// Aims at: append-loop
import harness;

pragma(inline, false) void distribute(int[][] buckets, int count)
{
    foreach (i; 0 .. count)
        buckets[i % $] ~= i;
}

pragma(inline, false) int[] pushAndPop(ref int[] stack, int rounds)
{
    int[] snapshot;
    foreach (i; 0 .. rounds)
    {
        stack ~= i;
        if (i == 2)
        {
            snapshot = stack;
            stack = stack[0 .. $ - 1];
        }
    }
    return snapshot;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    auto buckets = new int[][3];
    buckets[0].reserve(100);
    distribute(buckets, 60 * one);
    foreach (index, bucket; buckets)
    {
        expect("bucket length", bucket.length, 20);
        expect("bucket's last", bucket[$ - 1], 57 + index);
        expect("bucket owns its room", bucket.capacity >= 20, true);
    }
    int[] stack;
    stack.reserve(64);
    expect("snapshot", pushAndPop(stack, 5 * one) == [0, 1, 2], true);
    expect("stack", stack == [0, 1, 3, 4], true);
    return verdict();
}
