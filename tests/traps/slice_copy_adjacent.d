// Rule: ranges that touch, and empty ranges anywhere, do not overlap. Lengths count elements.
// Aims at: slice-copy
import harness;

struct Wide { long[3] words; }

pragma(inline, false) void copy(T)(T[] to, T[] from) @safe { to[] = from[]; }

int main(string[] args)
{
    const one = cast(int) args.length;
    auto array = new Wide[4 * one];
    foreach (i, ref element; array)
        element.words[] = i + 1;
    copy(array[2 .. 3], array[1 .. 2]);
    copy(array[0 .. 1], array[1 .. 2]);
    copy(array[one .. one], array[one .. one]);
    copy(array[one .. one], null);
    long digits;
    foreach (element; array)
        digits = digits * 100 + element.words[0] * 10 + element.words[2];
    expect("elements", digits, 22_22_22_44);
    return verdict();
}
