// Rule: a block of a round size is as aligned as the collector's, which vectors wider than 16 bytes rely on.
// Aims at: fixed
import harness;
import std.array : appender;

alias Lanes = __vector(double[4]);
struct Body { Lanes position; }

pragma(inline, false) long misalignment(const(Lanes)* lanes)
{
    const isAligned = cast(size_t) lanes % Lanes.sizeof == 0;
    return isAligned && (*lanes + *lanes).array[3] == 2 ? 0 : 1;
}

pragma(inline, false) long single() { return misalignment(&(new Body(Lanes(1))).position); }

// Both Appenders would take their buffers from one part of the caller's frame.
pragma(inline, false) Lanes[] build(int count, out string name)
{
    auto letters = appender!string;
    letters.put('a');
    name = letters[];
    auto all = appender!(Lanes[]);
    foreach (i; 0 .. count)
        all.put(Lanes(1));
    return all[];
}

pragma(inline, false) long appended(int count)
{
    string name;
    const all = build(count, name);
    return misalignment(&all[$ - 1]) + (name[0] != 'a');
}

// Each level moves the frames below it by 16 bytes.
pragma(inline, false) long atDepth(int depth)
{
    import core.stdc.stdlib : alloca;
    import core.volatile : volatileStore;
    volatileStore(cast(ubyte*) alloca(16 * depth), 0);
    return single() + appended(depth);
}

int main(string[] args)
{
    foreach (depth; 1 .. 4 + cast(int) args.length)
        expect("misaligned", atDepth(depth), 0);
    return verdict();
}
