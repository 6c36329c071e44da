// Rule: a pointer still escapes when it travels as an integer, by a cast or through a union.
// Both destinations are unions with a pointer member, so the collector sees them.
// Aims at: fixed
import harness;

union Word { size_t bits; int* cell; }

__gshared Word byCast, byUnion;

pragma(inline, false) size_t bitsOf(const ref Word word) { return word.bits; }

pragma(inline, false) void subject(int seed)
{
    byCast.bits = cast(size_t) new int(seed + 60);

    Word local;
    local.cell = new int(seed + 70);
    byUnion.bits = bitsOf(local);
}

pragma(inline, false) int peek(const(int)* cell) { return *cell; }
pragma(inline, false) int control(int seed) { return peek(new int(seed + 1)); }

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one);
    recycleHeap();
    expect("cast", *byCast.cell, 61);
    expect("union", *byUnion.cell, 71);
    expect("control", control(one), 2);
    return verdict();
}
