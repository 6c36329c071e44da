// Rule: an allocation may throw, so handlers around it stay and stores before it are seen.
// Aims at: attributes
import harness;
import core.exception : OutOfMemoryError;
import core.memory : GC;

__gshared void[] kept;
__gshared int progress;

pragma(inline, false) void allocate(size_t length)
{
    progress = 1;
    kept = new long[length];
    progress = 2;
}

pragma(inline, false) int subject(size_t length)
{
    try
        allocate(length);
    catch (OutOfMemoryError)
        return progress;
    return -progress;
}

__gshared long* keptCell;
pragma(inline, false) long control(long value) { return *(keptCell = new long(value)); }

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("small", subject(one), -2);
    expect("too large", subject(size_t.max / 4 * one), 1);
    expect("control", control(one), 1);
    return verdict();
}
