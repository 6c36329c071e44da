// Rule: an empty `new`, `dup` or concatenation yields a null slice, so such a result is not
// known to be non-null; a non-empty one is never null.
// Aims at: sized
import harness;

pragma(inline, false) int subject(size_t count, int[] source)
{
    auto fresh = new int[count & 15];
    auto copy = source[0 .. count].dup;
    auto joined = source[0 .. count] ~ source[0 .. count];
    return (fresh.ptr is null) * 100 + (copy.ptr is null) * 10 + (joined.ptr is null);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    int[4] source;
    expect("null when empty", subject(one - 1, source), 111);
    expect("null when not empty", subject(one, source), 0);
    return verdict();
}
