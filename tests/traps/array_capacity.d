// Rule: capacity, reserve and assumeSafeAppend read the block's metadata, and what they report
// is a promise that appending happens in place.
// Aims at: append-buffer
import harness;

pragma(inline, false) void subject(int seed)
{
    auto fresh = new int[5];
    expect("capacity covers the length", fresh.capacity >= 5, 1);

    auto front = fresh[0 .. 2];
    expect("capacity of a front slice", front.capacity, 0);
    front.assumeSafeAppend();
    front ~= seed + 6;
    expect("append after assumeSafeAppend shows in the old slice", fresh[2], 7);

    int[] grown = [seed];
    const room = grown.reserve(100);
    const view = grown;
    while (grown.length < room)
        grown ~= seed;
    grown[0] = 99;
    expect("reserved appends stay in place", view[0], 99);
}

pragma(inline, false) int control(int count)
{
    int[] unshared;
    foreach (i; 1 .. count + 1)
        unshared ~= i;
    return unshared[$ / 2];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one);
    expect("control", control(4 * one), 3);
    return verdict();
}
