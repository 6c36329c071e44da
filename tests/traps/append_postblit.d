// Rule: appending runs user code for types with a postblit or copy constructor: once for each
// appended element, and the postblit again for each element when the array moves.
// Aims at: append-loop
import harness;

__gshared int postblits, copies;

struct Blitted { int value; this(this) { ++postblits; } }

struct Copied
{
    int value;
    this(int value) { this.value = value; }
    this(ref return scope const Copied other) { value = other.value + 1; ++copies; }
}

pragma(inline, false) void subject(int rounds)
{
    Blitted[] blitted;
    auto model = Blitted(rounds);
    int predicted;
    foreach (i; 0 .. rounds)
    {
        const oldBlock = blitted.ptr;
        blitted ~= model;
        predicted += 1 + (blitted.ptr is oldBlock ? 0 : i);
    }
    expect("postblits", postblits, predicted);

    Copied[2] pair = [Copied(10), Copied(20)];
    Copied[] copied;
    copied.reserve(2 * rounds);
    copies = 0;
    foreach (i; 0 .. rounds)
        copied ~= pair[];
    expect("copy constructor calls", copies, 2 * rounds);
    expect("copy constructor's effect", copied[$ - 1].value, 21);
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
    subject(30 * one);
    int[] plain;
    expect("control", control(plain, 50 * one), 50);
    return verdict();
}
