// Rule: the buffer of an array that callees append to keeps its elements alive while the array does, and no longer.
// Aims at: callee-buffer
import core.memory : GC;
import harness;

enum megabyte = 1 << 20;

__gshared void* last;

pragma(inline, false) void* block() { scope (exit) last = null; return last = GC.calloc(4 * megabyte, GC.BlkAttr.NO_SCAN); }
pragma(inline, false) void add(ref void*[] all) { all ~= block(); }
pragma(inline, false) void addNull(ref void*[] all) { all ~= null; }
pragma(inline, false) void blank(ref void*[] all) { all[] = null; }
pragma(inline, false) size_t count(const void*[] all) { size_t count; foreach (one; all) count += one !is null; return count; }

/// Whether more of the eight blocks are in use than a stale word or two could hold.
pragma(inline, false) bool areAlive()
{
    scrubStack();
    GC.collect();
    return GC.stats.usedSize > 18 * megabyte;
}

pragma(inline, false) bool after(string step)(int blocks)
{
    void*[] all;
    foreach (i; 0 .. blocks)
        add(all);
    mixin(step);
    const alive = areAlive();
    addNull(all);
    return alive;
}

/// The slice outlives the field.
pragma(inline, false) size_t sliceRemains(int blocks)
{
    void*[] all;
    foreach (i; 0 .. blocks)
        add(all);
    const slice = all;
    all = null;
    const remaining = count(slice);
    addNull(all);
    return remaining;
}

int main(string[] args)
{
    const eight = 8 * cast(int) args.length;
    static foreach (step; ["all = null;", "foreach (i; 0 .. 5 * blocks) addNull(all); blank(all);"])
    {
        expect(step, after!step(eight), false);
        scrubStack();
    }
    expect("never read", after!""(eight), true);
    expect("a slice remains", sliceRemains(eight), 8);
    return verdict();
}
