// `char[] ~= dchar` grows on the stack, encodes as the runtime does, and still rejects what is no character.
// RUN: %ldc --plugin=%plugin -O3 -g --singleobj %s %harness -of=%t && %t
import core.memory : GC;
import harness;

pragma(inline, false) bool encodes(dstring characters, string wanted)
{
    char[] text;
    foreach (character; characters)
        text ~= character;
    return text == wanted;
}

pragma(inline, false) void appendTo(ref char[] text, dchar character) { text ~= character; }

pragma(inline, false) string bracketed(string word)
{
    string doubled;
    foreach (letter; word)
        doubled ~= [letter, letter];
    return "<" ~ doubled ~ ">";
}

int main()
{
    enum edges = "\0a\x7F\u0080\u07FF\u0800\uD7FF\uE000\uFFFD\U00010000\U0010FFFF";
    const before = GC.allocatedInCurrentThread;
    expect("encoded", encodes(edges, edges), 1);
    expect("bytes for encoding", GC.allocatedInCurrentThread - before, 0);
    expect("concatenated", bracketed("abcdefghij") == "<aabbccddeeffgghhiijj>", 1);
    expect("bytes for the result alone", GC.allocatedInCurrentThread - before <= 32, 1);

    char[] kept;
    foreach (round; 0 .. 50)
        foreach (dchar character; edges)
            appendTo(kept, character);
    expect("on the heap", kept.length == 50 * edges.length && kept[$ - edges.length .. $] == edges, 1);
    int rejected;
    foreach (invalid; [0x11_0000, 0x8000_0000, 0xFFFF_FFFF])
        try
            appendTo(kept, cast(dchar) invalid);
        catch (Exception)
            ++rejected;
    expect("rejected", rejected, 3);
    char[] surrogate;
    appendTo(surrogate, cast(dchar) 0xD800);
    expect("a surrogate passes", surrogate == "\xED\xA0\x80", 1);
    expect("length afterwards", kept.length, 50 * edges.length);
    return verdict();
}
