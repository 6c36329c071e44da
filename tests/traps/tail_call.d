// Rule: every call that can reach a promoted block loses its `tail` marker, also when it
// reaches the block only through another one, and also when the callee only reads.
// Aims at: fixed
import harness;
import core.stdc.stdio : printf;
import core.stdc.signal : signal;
import core.stdc.stdlib : exit;
import core.sys.posix.signal : SIGALRM;
import core.sys.posix.unistd : alarm;

final class Holder { int[] cells; }

pragma(inline, false) long sumCells(const(int)* cells, size_t count)
{
    scrubStack();
    long total;
    foreach (i; 0 .. count)
        total += cells[i];
    return total;
}

pragma(inline, false) long sumHeld(Holder holder)
{
    scrubStack();
    long total;
    foreach (cell; holder.cells)
        total += cell;
    return total;
}

pragma(inline, false) long subjectDirect(int seed, size_t count)
{
    auto cells = [seed, seed * 2, seed * 3, seed * 4];
    return sumCells(cells.ptr, count);
}

pragma(inline, false) long subjectIndirect(int seed)
{
    auto holder = new Holder;
    holder.cells = [seed, seed * 5, seed * 7];
    return sumHeld(holder);
}

// Read-only, nounwind and void, so its only way to disagree is never to return.
pragma(inline, false) void spinUnlessFive(const(int)* cells, size_t at)
{
    int[512] ramp = void;
    foreach (i, ref step; ramp)
        step = cast(int) (i * at);
    while (cells[at & 3] != 4 + ramp[at & 511])
    {
    }
}

pragma(inline, false) void subjectReadOnly(size_t at)
{
    auto cells = new int[4];
    cells[at & 3] = 5;
    spinUnlessFive(cells.ptr, at);
}

extern (C) void timedOut(int) nothrow @nogc
{
    printf("read-only callee: did not see 5\n");
    exit(1);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("direct", subjectDirect(one, 4 * one), 10);
    expect("indirect", subjectIndirect(one), 13);
    signal(SIGALRM, &timedOut);
    alarm(2);
    subjectReadOnly(one);
    alarm(0);
    return verdict();
}
