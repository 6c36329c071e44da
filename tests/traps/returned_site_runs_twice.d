// Rule: one call may run the callee's site many times, by a loop or by recursion, and return
// any of its results.
// Aims at: returned
import harness;

struct Tree { Tree* left; int value; }

pragma(inline, false) int read(const(int)* value) { return *value; }

pragma(inline, false) int* largest(const(int)[] values)
{
    int* best;
    foreach (value; values)
    {
        auto candidate = new int(value);
        if (best is null || read(candidate) > read(best))
            best = candidate;
    }
    return best;
}

pragma(inline, false) Tree* spine(int depth)
{
    auto tree = new Tree(null, depth);
    if (depth > 1)
        tree.left = spine(depth - 1);
    return tree;
}

pragma(inline, false) void subject(int seed)
{
    int[4] values = [seed, seed + 7, seed + 2, seed + 3];
    expect("largest", *largest(values), 8);
    const tree = spine(3 * seed);
    scrubStack();
    expect("spine", tree.value * 100 + tree.left.value * 10 + tree.left.left.value, 321);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one);
    return verdict();
}
