// Rule: strings compare as unsigned bytes, all of them, and an empty one is not read.
// Aims at: first-byte
import core.stdc.string : memcmp;
import harness;

__gshared string[] kept;

pragma(inline, false) bool equal(string a, string b) { return a == b; }
pragma(inline, false) bool below(string a, string b, size_t n) { return memcmp(a.ptr, b.ptr, n) < 0; }

pragma(inline, false) int order(string a, string b)
{
    foreach (i; 0 .. a.length)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

int main()
{
    kept ~= [null, (cast(immutable char*) 1)[0 .. 0], "a", "b", "\xFF", "\0", "ab", "ac", "bb", "\xFFb", "abc", "abd"];
    foreach (a; kept)
        foreach (b; kept)
        {
            expect("equal", equal(a, b), a.length == b.length && order(a, b) == 0);
            if (a.length == b.length)
                expect("below", below(a, b, a.length), order(a, b) < 0);
        }
    return verdict();
}
