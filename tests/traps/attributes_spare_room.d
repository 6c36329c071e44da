// Rule: a block is larger than what was asked for, and an append that stays in place returns
// the same block. Neither its size nor its freshness may be declared too tightly.
// Aims at: attributes
import harness;
import core.memory : GC;

pragma(inline, false) int appendedInPlace(int seed)
{
    auto array = new int[1];
    auto first = array.ptr;
    const room = array.capacity;
    array ~= seed + 1;
    *first = 7;
    return room >= 2 ? array[0] * 10 + first[1] : -1;
}

pragma(inline, false) int spareBytes(int seed)
{
    auto block = cast(ubyte*) GC.malloc(17, GC.BlkAttr.NO_SCAN);
    if (GC.sizeOf(block) < 32)
        return -1;
    block[31] = cast(ubyte)(seed + 4);
    scrubStack();
    return block[31];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("appended in place", appendedInPlace(one), 72);
    expect("spare bytes", spareBytes(one), 5);
    return verdict();
}
