// Rule: after a setjmp a site can run many times although the flow graph has no loop.
// LDC does not mark setjmp as returns_twice.
// Aims at: fixed
import harness;
import core.sys.posix.setjmp : jmp_buf, longjmp, setjmp;

__gshared jmp_buf again;
__gshared int round;

final class Shelf { int*[4] slots; }

pragma(inline, false) void repeatUpTo(int limit)
{
    if (++round < limit)
        longjmp(again, 1);
}

pragma(inline, false) int subject(int limit)
{
    auto shelf = new Shelf;
    setjmp(again);
    shelf.slots[round & 3] = new int(round + 1);
    repeatUpTo(limit);
    return *shelf.slots[0] * 100 + *shelf.slots[1] * 10 + *shelf.slots[2];
}

pragma(inline, false) int peek(const(int)* cell) { return *cell; }
pragma(inline, false) int control(int seed) { return peek(new int(seed + 1)); }

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("digits", subject(3 * one), 123);
    expect("control", control(one), 2);
    return verdict();
}
