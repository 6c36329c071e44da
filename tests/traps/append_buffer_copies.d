// Rule: popping and then appending does not overwrite what a copy, a sub-slice, an element's
// address or a running foreach can still see.
// Aims at: append-buffer
import harness;

pragma(inline, false) void subject(int count)
{
    int[] copied, sliced, pointed, walked;
    foreach (i; 1 .. count + 1)
    {
        copied ~= i;
        sliced ~= i;
        pointed ~= i;
        walked ~= i;
    }

    const copy = copied;
    copied = copied[0 .. $ - 1];
    copied ~= 9;
    expect("copy", copy[$ - 1] * 10 + copied[$ - 1], 49);

    const tail = sliced[$ - 2 .. $];
    sliced.length -= 2;
    sliced ~= 9;
    expect("sub-slice", tail[0] * 10 + sliced[$ - 1], 39);

    const last = &pointed[$ - 1];
    pointed = pointed[0 .. 0];
    foreach (i; 0 .. count)
        pointed ~= 9;
    expect("element", *last * 10 + pointed[$ - 1], 49);

    int seen;
    foreach (value; walked)
    {
        walked = walked[0 .. 1];
        walked ~= 9;
        seen = seen * 10 + value;
    }
    expect("foreach", seen, 1234);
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
    subject(4 * one);
    expect("control", control(4 * one), 3);
    return verdict();
}
