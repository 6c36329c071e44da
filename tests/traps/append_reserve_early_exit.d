// Rule: a loop's bound is not its trip count. It may be far beyond memory, zero or negative.
// Aims at: append-reserve
import harness;

pragma(inline, false) long produce(long i, long failAt)
{
    if (i == failAt)
        throw new Exception("stop");
    return i;
}

pragma(inline, false) long[] until(long bound, long stop)
{
    long[] array;
    foreach (i; 0 .. bound)
    {
        if (i * i > stop)
            break;
        array ~= i;
    }
    return array;
}

pragma(inline, false) long[] all(long bound, long failAt)
{
    long[] array;
    foreach (i; 0 .. bound)
        array ~= produce(i, failAt);
    return array;
}

pragma(inline, false) int control(int rounds)
{
    int[] squares;
    foreach (i; 0 .. rounds)
        squares ~= i * i;
    return squares[$ / 2];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("break", until(long.max / 64 * one, 10 * one).length, 4);
    expect("zero", all(one - 1, -1) is null, true);
    expect("negative", all(-5 * one, -1) is null, true);
    bool stopped;
    try
        all(long.max / 64 * one, 3);
    catch (Exception)
        stopped = true;
    expect("exception", stopped, true);
    expect("control", control(200 * one), 10_000);
    return verdict();
}
