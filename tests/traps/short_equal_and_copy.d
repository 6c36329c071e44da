// Rule: a short comparison or copy covers every byte, and touches none before or after.
// Aims at: short-equal, short-copy
import core.stdc.string : memcpy;
import core.sys.posix.sys.mman;
import harness;

enum page = 4096;

/// A page between two that may not be touched.
char[] fenced()
{
    auto all = cast(char*) mmap(null, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    mprotect(all + page, page, PROT_READ | PROT_WRITE);
    return all[page .. 2 * page];
}

pragma(inline, false) bool equal(const char[] a, const char[] b) { return a == b; }

pragma(inline, false) void copyAll(char[][] to, const char[][] from)
{
    foreach (i, one; from)
        memcpy(to[i].ptr, one.ptr, one.length);
}

int main(string[] args)
{
    auto left = fenced(), right = fenced();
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
            foreach (ref c; b)
            {
                c ^= 0x80;
                expect("one byte differs", equal(a, b), false);
                c ^= 0x80;
            }
        }
    return verdict();
}
