// Rule: when an exception leaves an append loop, the slice and the block's used length are
// exactly those of the appends that completed.
// Aims at: append-loop
import harness;

pragma(inline, false) int produce(int i, int failAt)
{
    if (i == failAt)
        throw new Exception("stop");
    return i + 1;
}

pragma(inline, false) void subject(ref int[] sink, int rounds, int failAt)
{
    foreach (i; 0 .. rounds)
        sink ~= produce(i, failAt);
}

pragma(inline, false) size_t control(ref int[] array, int rounds)
{
    foreach (i; 0 .. rounds)
        array ~= i;
    return array.length;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    int[] sink;
    const room = sink.reserve(64);
    try
        subject(sink, 50 * one, 29 * one);
    catch (Exception)
    {
    }
    expect("length", sink.length, 29);
    expect("still owns the spare room", sink.capacity, room);

    auto start = sink[0 .. 0];
    start ~= -1;
    expect("first element after an append to an empty prefix", sink.length ? sink[0] : 0, 1);
    int[] plain;
    expect("control", control(plain, 50 * one), 50);
    return verdict();
}
