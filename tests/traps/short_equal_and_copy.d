// Rule: a short comparison or copy covers every byte, and touches none before or after.
// Aims at: short-equal, short-copy
import core.stdc.string : memcpy;
import harness;

pragma(inline, false) bool equal(const char[] a, const char[] b) { return a == b; }

pragma(inline, false) bool isKey(const char[] key, int[string] table) { return (key in table) !is null; }

pragma(inline, false) void copyAll(char[][] to, const char[][] from)
{
    foreach (i, one; from)
        memcpy(to[i].ptr, one.ptr, one.length);
}

int main(string[] args)
{
    auto left = fenced(), right = fenced();
    // A key that changes in its entry keeps its hash, so only the comparison tells it from what it was.
    foreach (length; 1 .. 40 * args.length)
        foreach (changed; 0 .. length)
        {
            left[] = right[] = 'k';
            auto table = [cast(string) left[$ - length .. $]: 1];
            left[$ - length + changed] = 'K';
            expect("a key with the same hash", isKey(right[0 .. length], table), false);
        }
    foreach (length; 0 .. 20 * args.length)
        foreach (start; [0, page - length])
        {
            auto a = left[start .. start + length], b = right[start .. start + length];
            foreach (i, ref c; left)
                c = cast(char)(1 + (i + length) % 255);
            right[] = 0;
            copyAll([b, b][0 .. args.length], [a, a][0 .. args.length]);
            long wrong;
            foreach (i, c; right)
                wrong += c != (i - start < length ? left[i] : 0);
            expect("copied", wrong, 0);
            expect("equal", equal(a, b), true);
            expect("a key at a fence", isKey(b, [cast(string) a: 1]), true);
            foreach (ref c; b)
            {
                c ^= 0x80;
                expect("one byte differs", equal(a, b), false);
                c ^= 0x80;
            }
        }
    return verdict();
}
