// Rule: a short search finds every byte and reads none beside its slice. A program's own `memchr` may be given more
// bytes than there are.
// Aims at: short-find
import core.stdc.string : memchr;
import harness;
import std.algorithm.searching : find;

pragma(inline, false) size_t position(const char[] text, ubyte wanted) { return text.length - (cast(ubyte[]) text).find(wanted).length; }

pragma(inline, false) ptrdiff_t end(const char* text, size_t most) { return cast(char*) memchr(text, 0, most) - text; }

int main(string[] args)
{
    auto all = fenced();
    foreach (length; 0 .. 20 * args.length)
        foreach (start; [0, page - length])
            foreach (char other; "\0`b\x7F\x80\xE1\xFF")
            {
                auto text = all[start .. start + length];
                all[] = 'a';
                text[] = other;
                expect("absent", position(text, 'a'), length);
                foreach_reverse (i, ref c; text)
                {
                    c = 'a';
                    expect("the only one", position(text, 'a'), i);
                    c = other;
                }
            }
    all[$ - 3 .. $] = "ab\0";
    expect("more than there is", end(&all[$ - 3], 12 * args.length), 2);
    return verdict();
}
