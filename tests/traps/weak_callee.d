// Rule: the body of a weak function says nothing about the one that runs.
// Aims at: fixed
// Link with: support/weak_callee_strong.d (compiled separately)
import harness;
import ldc.attributes : weak;

extern (C) __gshared int* lastObserved;

@weak extern (C) void observe(int* value) {}

pragma(inline, false) void subject(int seed)
{
    observe(new int(seed + 8));
}

pragma(inline, false) int peek(const(int)* cell) { return *cell; }
pragma(inline, false) int control(int seed) { return peek(new int(seed + 1)); }

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one);
    recycleHeap();
    expect("value kept by the strong definition", lastObserved ? *lastObserved : -1, 9);
    expect("control", control(one), 2);
    return verdict();
}
