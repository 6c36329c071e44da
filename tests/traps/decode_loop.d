// Rule: a decoding loop sees the same characters and indices, stops where its body says, and fails at the same byte.
// Aims at: decode-loop
import core.exception : UnicodeException;
import harness;

pragma(inline, false) long characters(const(char)[] text)
{
    long total;
    foreach (dchar c; text)
    {
        if (c == '.')
            break;
        if (c == '!')
            return -total;
        total += c;
    }
    return total;
}

pragma(inline, false) long indices(const(char)[] text)
{
    long digits;
    foreach (i, dchar c; text)
        digits = 100 * digits + i;
    return digits;
}

pragma(inline, false) long rewritesAhead(char[] text)
{
    long total;
    foreach (i, dchar c; text)
    {
        total += c;
        text[$ - 1] = 'z';
    }
    return total;
}

pragma(inline, false) long failure(const(char)[] text)
{
    long seen;
    try
        foreach (dchar c; text)
            ++seen;
    catch (UnicodeException e)
        return 100 * seen + e.idx;
    return -1;
}

pragma(inline, false) long otherForms(string text)
{
    long total;
    foreach_reverse (dchar c; text)
        total = 2 * total + c;
    foreach (wchar c; text)
        ++total;
    return total;
}

int main()
{
    expect("empty", characters(null), 0);
    expect("all lengths", characters("a\x7Fñ€😀"), 'a' + 0x7F + 0xF1 + 0x20AC + 0x1F600);
    expect("break", characters("añ.b\xFF"), 'a' + 0xF1);
    expect("return", characters("a!b"), -97);
    expect("indices", indices("añ€😀b"), 1_03_06_10);
    expect("a changed text", rewritesAhead("ab".dup), 'a' + 'z');
    expect("a stray byte", failure("añ\x80b"), 203);
    expect("cut short", failure("ab€"[0 .. 4]), 202);
    expect("other forms", otherForms("a😀"), 2 * 0x1F600 + 'a' + 3);
    return verdict();
}
