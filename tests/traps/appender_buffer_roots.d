// Rule: what an Appender's buffer points to stays alive, and Appenders that share a caller's stack stay apart.
// Aims at: appender-buffer
import harness;
import std.array : Appender, appender;

pragma(inline, false) long* cell(long value) { __gshared long* last; scope (exit) last = null; return last = new long(value); }

pragma(inline, false) void both(int count, out long*[] cells, out long[] squares)
{
    auto first = appender!(long*[]);
    Appender!(long[]) second;
    foreach (i; 0 .. count)
    {
        first ~= cell(i);
        second ~= i * i;
    }
    cells = first[];
    squares = second[];
}

pragma(inline, false) long subject(int count)
{
    long*[] cells;
    long[] squares;
    both(count, cells, squares);
    recycleHeap();
    long total;
    foreach (i, pointer; cells)
        total += *pointer * 1000 + squares[i];
    return total;
}

pragma(inline, false) int control(int count)
{
    auto all = appender!(int[]);
    foreach (i; 0 .. count)
        all ~= i;
    return all[][$ / 2];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("few", subject(4 * one), 6014);
    expect("more than fit", subject(100 * one), 4_950_000 + 328_350);
    expect("control", control(4 * one), 2);
    return verdict();
}
