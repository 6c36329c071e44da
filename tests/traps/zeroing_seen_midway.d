// Rule: an array that will be overwritten in full may be seen before that, by a callee or after
// an exception.
// Aims at: zeroing
import harness;
import core.memory : GC;

__gshared int[] kept;

pragma(inline, false) int produce(size_t i, size_t failAt)
{
    if (i == failAt)
        throw new Exception("stop");
    return kept[$ - 1] + 1;
}

pragma(inline, false) void subject(size_t length, size_t failAt)
{
    auto array = new int[length];
    kept = array;
    foreach (i, ref element; array)
        element = produce(i, failAt);
}

pragma(inline, false) int control(const(int)[] from)
{
    auto array = new int[from.length];
    array[] = from[];
    kept = array;
    return kept[$ - 1];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    foreach (i; 0 .. 512)
    {
        kept = new int[20 * one];
        kept[] = -77;
    }
    GC.collect();
    try
        subject(20 * one, 5 * one);
    catch (Exception)
        expect("element never written", kept[10], 0);
    expect("element read by the callee", kept[4], 1);
    expect("control", control([1, 2, 3]), 3);
    return verdict();
}
