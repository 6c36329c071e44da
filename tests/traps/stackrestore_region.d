// Rule: a run-time-sized slot must not be made between a stacksave and a stackrestore that it outlives.
// Inlining a function that calls alloca creates such a region.
// Aims at: sized
import harness;
import core.stdc.stdlib : alloca;

pragma(inline, false) void fill(int* cells, size_t count, int base)
{
    foreach (i; 0 .. count)
        cells[i] = base + cast(int) i;
}

pragma(inline, false) int cellAt(const(int)* cells, size_t at) { return cells[at]; }

pragma(inline, true) int[] doubled(size_t count, int base)
{
    auto staging = cast(int*) alloca(count * int.sizeof);
    fill(staging, count, base);
    auto result = new int[count];
    foreach (i; 0 .. count)
        result.ptr[i] = cellAt(staging, i) * 2;
    return result;
}

pragma(inline, false) long subject(size_t wanted, int base)
{
    auto cells = doubled(wanted & 63, base);
    scrubStack();
    long total;
    foreach (cell; cells)
        total += cell;
    return total;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("total", subject(40 * one, one), 1640);
    return verdict();
}
