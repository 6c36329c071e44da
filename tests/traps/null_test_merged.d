// Rule: a value that is a new block on one path, or was one before a call, may still be null.
// Aims at: null-test
import harness;

struct Item { int value; }

pragma(inline, false) void clearIf(ref Item* item, bool really) { if (really) item = null; }
pragma(inline, false) Item* maybe(bool really) { return really ? new Item : null; }

pragma(inline, false) int subject(bool flag)
{
    auto chosen = flag ? new Item : null, cleared = new Item;
    clearIf(cleared, flag);
    return (chosen is null) * 100 + (cleared is null) * 10 + (maybe(flag) is null);
}

__gshared int[] kept;
pragma(inline, false) bool control() { return (kept = new int[4]).ptr is null; }

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("flag set", subject(one == 1), 10);
    expect("flag clear", subject(one != 1), 101);
    expect("control", control(), false);
    return verdict();
}
