// Rule: a checked slice copy that overlaps or differs in length must not complete. It throws
// with a debug druntime and traps with a release one, so each attempt runs in a child process.
// Aims at: slice-copy
import harness;
import core.stdc.signal : SIGABRT, SIGILL, signal;
import core.sys.posix.sys.wait : waitpid;
import core.sys.posix.signal : SIGTRAP;
import core.sys.posix.unistd : _exit, fork;

pragma(inline, false) void subjectOverlap(int[] cells, size_t shift) @safe { cells[shift .. shift + 4] = cells[0 .. 4]; }

pragma(inline, false) void subjectLengths(int[] cells, size_t count) @safe
{
    auto target = new int[4];
    target[] = cells[0 .. count];
    cells[0] = target[count & 3];
}

// So many copies of run-time length share their checks.
pragma(inline, false) void subjectShared(int[] cells, size_t count) @safe
{
    cells[$ - count .. $] = cells[0 .. count];
    cells[0 .. count] = cells[$ - count .. $];
    cells[0 .. $ / 2] = cells[count .. $];
}

extern (C) void stopped(int) nothrow @nogc { _exit(1); }

bool completes(void function(int[], size_t) @safe copy, size_t argument)
{
    const child = fork();
    if (child == 0)
    {
        signal(SIGILL, &stopped);
        signal(SIGTRAP, &stopped);
        signal(SIGABRT, &stopped);
        int[16] cells;
        try
            copy(cells, argument);
        catch (Error)
            _exit(1);
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("adjacent", completes(&subjectOverlap, 4 * one), 1);
    expect("overlapping by one element", completes(&subjectOverlap, 3 * one), 0);
    expect("onto itself", completes(&subjectOverlap, one - 1), 0);
    expect("equal lengths", completes(&subjectLengths, 4 * one), 1);
    expect("longer source", completes(&subjectLengths, 5 * one), 0);
    expect("shorter source", completes(&subjectLengths, 3 * one), 0);
    expect("shared checks, halves", completes(&subjectShared, 8 * one), 1);
    expect("shared checks, overlapping", completes(&subjectShared, 9 * one), 0);
    expect("shared checks, longer source", completes(&subjectShared, 7 * one), 0);
    return verdict();
}
