// Rule: the body of a weak function says nothing about the one that runs.
// Link with: support/weak_callee_strong.d (compiled separately)
import harness;
import ldc.attributes : weak;

extern (C) __gshared int* lastObserved;

@weak extern (C) void observe(int* value) {}

pragma(inline, false) void subject(int seed)
{
    observe(new int(seed + 8));
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one);
    recycleHeap();
    expect("value kept by the strong definition", lastObserved ? *lastObserved : -1, 9);
    return verdict();
}
