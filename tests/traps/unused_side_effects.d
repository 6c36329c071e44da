// Rule: deleting an unused allocation keeps the code that goes with it: constructors, postblits
// and the evaluation of its operands.
// Aims at: unused
import harness;

__gshared int constructed, copied, evaluated;

final class Counted { this() { ++constructed; } }
struct Copied { int value; this(this) { ++copied; } }

pragma(inline, false) int operand() { return ++evaluated; }

pragma(inline, false) void subject(Copied[] items)
{
    cast(void) new Counted;
    cast(void) items.dup;
    cast(void)(items ~ items);
    cast(void) new int[operand()];
    auto literal = [operand(), operand()];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(new Copied[2 * one]);
    expect("constructors", constructed, 1);
    expect("postblits", copied, 6);
    expect("operands", evaluated, 3);
    return verdict();
}
