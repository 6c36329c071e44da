// Rule: a result of `format` that is copied as the call returns is still one string, and empty or null as before.
// Aims at: rare-escape
import harness;
import std.format : format;

__gshared string kept;
__gshared wstring keptWide;

/// Puts so many letters, or with -1 does not touch the sink.
struct Letters
{
    int count;

    void toString(Sink)(ref Sink sink) const
    {
        static if (is(typeof(sink.reserve(1))))
            if (count == 0)
                sink.reserve(1);
        foreach (i; 0 .. count)
            sink.put(cast(char)('a' + i % 26));
    }
}

pragma(inline, false) long sometimes(int count, int wanted)
{
    const text = format("%s", Letters(count));
    if (count == wanted)
    {
        kept = text;
        if (kept !is text)
            return -1;
    }
    return (text.ptr is null) + 10 * text.length + (text.length && text[0] != 'a');
}

pragma(inline, false) size_t wide(int number)
{
    const text = format("%d"w, number);
    if (number == 12_345_678)
        keptWide = text;
    return text.length;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    foreach (count; [-1, 0, 1, 16, 255, 256, 257, 3000])
        foreach (wanted; [count, -2])
        {
            kept = null;
            expect("the result", sometimes(count * one, wanted), count < 0 ? 1 : 10 * count);
            recycleHeap();
            expect("kept", kept.ptr !is null, wanted >= 0);
            if (wanted > 0)
                expect("its contents", kept[0] == 'a' && kept[$ - 1] == 'a' + (count - 1) % 26 && kept.capacity == 0, true);
        }
    expect("wide", wide(12_345_678 * one) == 8 && keptWide == "12345678"w, true);
    return verdict();
}
