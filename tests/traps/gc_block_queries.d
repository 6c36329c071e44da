// Rule: a block passed to any GC entry point stays on the GC heap. These calls keep no pointer,
// but they answer differently for memory that is not the collector's.
// Aims at: fixed
import harness;
import core.memory : GC;

pragma(inline, false) void subject(int seed)
{
    auto cell = new long(seed);
    expect("addrOf finds the base", GC.addrOf(cast(void*) cell + seed) is cell, 1);
    expect("sizeOf covers the value", GC.sizeOf(cell) >= long.sizeof, 1);
    expect("no-scan attribute", (GC.getAttr(cell) & GC.BlkAttr.NO_SCAN) != 0, 1);

    auto raw = cast(int*) GC.malloc(32);
    raw[seed] = 44;
    auto grown = cast(int*) GC.realloc(raw, 600);
    expect("realloc keeps the contents", grown ? grown[seed] : -1, 44);

    // A second, inserted free of this block would release `successor`.
    auto released = new long(seed);
    GC.free(released);
    successor = new long(seed + 54);
}

__gshared long* successor;

pragma(inline, false) int peek(const(int)* cell) { return *cell; }
pragma(inline, false) int control(int seed) { return peek(new int(seed + 1)); }

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one);
    recycleHeap();
    expect("block allocated after GC.free", *successor, 55);
    expect("control", control(one), 2);
    return verdict();
}
