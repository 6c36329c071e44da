// Rule: test the element count against the budget, not the wrapped or truncated byte count.
// A size that overflows raises OutOfMemoryError.
// Aims at: sized
import harness;
import core.exception : OutOfMemoryError;

pragma(inline, false) long subjectNew(size_t count, size_t at)
{
    auto cells = new long[count];
    cells[at] = 7;
    return cells[at * at];
}

pragma(inline, false) long subjectLength(size_t count, size_t at)
{
    long[] cells;
    cells.length = count;
    cells[at] = 7;
    return cells[at * at];
}

long outcome(long function(size_t, size_t) run, size_t count, size_t at)
{
    try
        return run(count, at);
    catch (OutOfMemoryError)
        return -1;
}

// Not called under a handler, which would keep its allocation with the collector.
pragma(inline, false) long control(size_t count, size_t at)
{
    auto cells = new long[count];
    cells[at] = 8;
    return cells[at * at];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    const wrapsTo32Bytes = size_t.max / 8 + 4 + one;
    expect("new, small", outcome(&subjectNew, 4 * one, one), 7);
    expect("new, overflowing", outcome(&subjectNew, wrapsTo32Bytes, one), -1);
    expect("length, overflowing", outcome(&subjectLength, wrapsTo32Bytes, one), -1);
    expect("control", control(4 * one, one), 8);
    return verdict();
}
