// Rule: no argument of a runtime call is certain to be a constant. LLVM merges these two copies
// into one call whose element size is chosen at run time.
// Aims at: slice-copy
import harness;

__gshared long[8] source = [1, 2, 3, 4, 5, 6, 7, 8];
__gshared long[8] target;

void copyCells(T)(T[] to, const(T)[] from) @safe { to[] = from[]; }

pragma(inline, false) void subject(bool wide)
{
    if (wide)
        copyCells(target.ptr[0 .. 4], source.ptr[0 .. 4]);
    else
        copyCells((cast(int*) target.ptr)[0 .. 4], (cast(int*) source.ptr)[0 .. 4]);
}

long digits()
{
    long number;
    foreach (cell; target)
        number = number * 10 + cell;
    return number;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one == 0);
    expect("four ints", digits(), 12_000_000);
    subject(one == 1);
    expect("four longs", digits(), 12_340_000);
    return verdict();
}
