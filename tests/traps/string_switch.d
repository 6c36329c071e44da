// Rule: a label matches only a text of its own length with all of its bytes, and nothing past a text's end is read.
// Aims at: string-switch
import core.sys.posix.sys.mman, harness;
import std.meta : AliasSeq;

alias labels = AliasSeq!("", "a", "b", "ab", "a\0", "abc", "abd", "xbc", "iñ", "else", "elses", "switch", "default",
    "abstract", "abstracts", "interface", "synchronized", "0123456789abcdef", "0123456789abcdefg", "01234567-9abcdefg");

pragma(inline, false) int bySwitch(const(char)[] text)
{
    switch (text)
    {
        static foreach (index, label; labels)
            case label: return index;
        default: return -1;
    }
}

pragma(inline, false) int byComparing(const(char)[] text)
{
    foreach (index, label; labels)
        if (text == label)
            return index;
    return -1;
}

pragma(inline, false) int wide(wstring text)
{
    switch (text) { case "a": return 1; case "ab": return 2; default: return 0; }
}

int main()
{
    enum page = 1 << 16;
    auto pages = cast(char*) mmap(null, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    mprotect(pages + page, page, PROT_READ | PROT_WRITE);
    static immutable string[] all = [labels];
    foreach (label; all)
        foreach (length; 0 .. label.length + 1)
            foreach (start; [page, 2 * page - length])
            {
                auto text = pages[start .. start + length];
                text[] = label[0 .. length];
                expect("a prefix", bySwitch(text), byComparing(text));
                foreach (ref c; text)
                {
                    ++c;
                    expect("one byte changed", bySwitch(text), byComparing(text));
                    --c;
                }
            }
    expect("null", bySwitch(null), 0);
    expect("UTF-16", 100 * wide("a") + 10 * wide("ab") + wide("b"), 120);
    return verdict();
}
