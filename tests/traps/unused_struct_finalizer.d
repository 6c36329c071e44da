// Rule: a block of structs with a destructor is used by the collector, if by nothing else.
// Aims at: unused
import harness;
import core.memory : GC;

__gshared int runs;

struct Guard { int value; ~this() { ++runs; } }

pragma(inline, false) void subject(int count)
{
    cast(void) new Guard;
    cast(void) new Guard[count];
    cast(void) new Guard[][](2, count);
}

pragma(inline, false) int control(int count) { cast(void) new int[count & 15]; return count; }

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(3 * one);
    GC.runFinalizers((cast(void*) typeid(Guard).xdtor)[0 .. 1]);
    expect("destructor runs", runs, 10);
    expect("control", control(one), 1);
    return verdict();
}
