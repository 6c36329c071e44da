// Rule: a closure frame is untyped memory that LDC assumes to be 16-byte aligned; a frame that
// needs more is rounded up by hand inside a block sized on that assumption.
// Aims at: fixed
import harness;

alias Lanes = __vector(int[4]);

pragma(inline, false) void bump(Lanes* target, const(ubyte)* by) { *target += *by; }

auto vectorCounter(int start)
{
    Lanes lanes = start;
    return (const(ubyte)* by) { bump(&lanes, by); return lanes.array[3]; };
}

pragma(inline, false) int subject(size_t neighbourLength)(int seed)
{
    auto neighbour = new ubyte[neighbourLength];
    auto counter = vectorCounter(seed * 10);
    neighbour[seed & 1] = 2;
    return counter(&neighbour[1]);
}

pragma(inline, false) size_t lowBits(const(void)* address) { return cast(size_t) address & 63; }

auto wideProbe(int start)
{
    align(64) int[16] line = start;
    return () => lowBits(&line) + line[15];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("vector frame", subject!301(one), 12);
    expect("vector frame, other neighbour", subject!302(one), 12);
    expect("64-byte frame", wideProbe(one)(), 1);
    return verdict();
}
