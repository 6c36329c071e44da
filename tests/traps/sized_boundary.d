// Rule: a run-time size fits a buffer only if all of its bytes do. Every size near any limit is
// tried, with two blocks live, so that one byte too many lands in the other.
// Aims at: sized
import harness;

pragma(inline, false) void fill(T)(T[] array, T value) { array[] = value; }

pragma(inline, false) bool holds(T)(const(T)[] array, T value)
{
    foreach (element; array)
        if (element != value)
            return false;
    return true;
}

pragma(inline, false) bool subject(size_t length)
{
    auto bytes = new ubyte[length], words = new long[length], letters = new char[length];
    const fresh = holds(bytes, ubyte(0)) && holds(words, 0L) && holds(letters, char.init);
    fill(bytes, ubyte(1));
    fill(words, -2L);
    fill(letters, 'c');
    return fresh && holds(bytes, ubyte(1)) && holds(words, -2L) && holds(letters, 'c');
}

int main(string[] args)
{
    const one = cast(int) args.length;
    int wrong;
    foreach (length; 0 .. 2100 * one)
        wrong += !subject(length);
    expect("sizes that went wrong", wrong, 0);
    return verdict();
}
