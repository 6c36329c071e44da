// Rule: an Appender encodes what is not ASCII, grows when it is full, and is seen through its copies.
// Aims at: put-ascii
import harness;
import std.array : Appender, appender;

pragma(inline, false) void putAll(Sink, Text)(ref Sink sink, Text text)
{
    for (size_t i; i < text.length; i++)
        sink.put(text[i]);
}

int main(string[] args)
{
    foreach (count; 0 .. 40 * args.length)
    {
        Appender!string first;
        Appender!(char[]) second;
        auto third = appender!(const(char)[]);
        auto copy = third;
        string want;
        foreach (i; 0 .. count)
        {
            putAll(first, i % 7 ? "a\x7F"d : "\u0080ñ€"d);
            putAll(second, i % 7 ? "a\x7F"w : "\u0080ñ€"w);
            putAll(third, i % 7 ? "a\x7F"d : "\u0080ñ€"d);
            want ~= i % 7 ? "a\x7F" : "\u0080ñ€";
        }
        expect("dchar", first[] == want, true);
        expect("wchar", second[] == want, true);
        expect("through a copy", copy[] == want, true);
        expect("within the capacity", first.capacity >= want.length, true);
    }
    char[8] room = '-';
    auto full = appender(room[0 .. 2]);
    putAll(full, "xy"d);
    expect("a full buffer moves", full[] == "--xy" && room == "--------", true);
    return verdict();
}
