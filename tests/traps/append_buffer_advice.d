// Rule: reserved room outlasts an escape, and elements that `.length` adds start as their type does.
// Aims at: append-buffer
import harness;

pragma(inline, false) int[] reservedAndReturned(int count)
{
    int[] all;
    all.reserve(40);
    foreach (i; 0 .. count)
        all ~= i;
    return all;
}

pragma(inline, false) long regrown(int count)
{
    int[] all;
    long total;
    foreach (i; 0 .. count)
    {
        all ~= [7, 7];
        all.length -= 2;
        all.length += 1;
        total += all[$ - 1];
    }
    return total + all.length;
}

pragma(inline, false) bool startsAsNan(int count)
{
    double[] all;
    foreach (i; 0 .. count)
        all.length += 1;
    return all[$ - 1] != all[$ - 1];
}

pragma(inline, false) long overwrittenThroughCopy(int count)
{
    int[] all;
    foreach (i; 0 .. count)
        all ~= 1;
    auto whole = all;
    all.length = 1;
    all.assumeSafeAppend() ~= 5;
    return whole[1];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("capacity", reservedAndReturned(3 * one).capacity >= 40, true);
    expect("zeroed again", regrown(5 * one), 5);
    expect("beyond the buffer", regrown(500 * one), 500);
    expect("NaN", startsAsNan(3 * one), true);
    expect("in place", overwrittenThroughCopy(3 * one), 5);
    return verdict();
}
