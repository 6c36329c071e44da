// Rule: each of the 24 forms of `foreach` over a string sees what the runtime's loop does, in valid and invalid text.
// Aims at: decode-loop
import core.exception : UnicodeException;
import harness;

alias Types(All...) = All;

/// What a loop saw, and how it ended.
struct Trace
{
    ulong hash;
    int stopAfter;

    int note(size_t index, dchar unit)
    {
        hash = (hash * 31 + index) * 1_000_003 + unit + 1;
        return --stopAfter == 0;
    }
}

pragma(inline, false) void compiled(To, bool reversed, bool indexed, From)(const(From)[] text, ref Trace trace)
{
    mixin(reversed ? "foreach_reverse" : "foreach", indexed ? "(i, To c; text)" : "(To c; text)",
        "if (trace.note(", indexed ? "i" : "0", ", c)) break;");
}

enum letter(T) = T.sizeof == 1 ? "c" : T.sizeof == 2 ? "w" : "d";

/// The same through the hook, with a body that the plugin cannot see.
pragma(inline, false) void hooked(To, bool reversed, bool indexed, From)(const(From)[] text, ref Trace trace)
{
    static if (indexed)
        auto visit = (void* i, void* c) => trace.note(*cast(size_t*) i, *cast(To*) c);
    else
        auto visit = (void* c) => trace.note(0, *cast(To*) c);
    enum name = "_aApply" ~ (reversed ? "R" : "") ~ letter!From ~ letter!To ~ (indexed ? "2" : "1");
    __gshared typeof(visit) hidden;
    hidden = visit;
    opaque();
    Hook!(name, From, typeof(visit)).apply(text, hidden);
}

pragma(inline, false) void opaque() { asm { "" : : : "memory"; } }

template Hook(string name, From, Visit)
{
    pragma(mangle, name) extern (C) int apply(const(From)[], Visit);
}

ulong outcome(alias loop, From)(const(From)[] text, int stopAfter)
{
    auto trace = Trace(0, stopAfter);
    try
        loop(text, trace);
    catch (UnicodeException e)
        trace.note(e.idx, cast(dchar) e.msg.length);
    return trace.hash;
}

/// Units at each edge of the encoding.
enum edges(T) = T.sizeof == 1 ? [0, 0x41, 0x7F, 0x80, 0xA0, 0xBF, 0xC1, 0xC2, 0xDF, 0xE1, 0xED, 0xF0, 0xF4, 0xFF]
    : T.sizeof == 2 ? [0, 0x41, 0x7F, 0x80, 0x7FF, 0x800, 0xD7FF, 0xD800, 0xDBFF, 0xDC00, 0xDFFF, 0xE000, 0xFFFE]
    : [0, 0x41, 0x7F, 0x80, 0x7FF, 0x800, 0xD7FF, 0xE000, 0xFFFF, 0x1_0000, 0x1_F600, 0x10_FFFF];

int main()
{
    uint state = 1;
    uint random() { return (state = state * 1_664_525 + 1_013_904_223) >> 16; }
    static foreach (From; Types!(char, wchar, dchar))
        foreach (round; 0 .. 400)
        {
            From[] text;
            foreach (_; 0 .. random() % 5)
                if (round % 2)
                    text ~= cast(From) edges!From[random() % $];
                else
                    text ~= cast(dchar) edges!dchar[random() % $];
            const stopAfter = random() % 9;
            static foreach (To; Types!(char, wchar, dchar))
                static foreach (form; 0 .. is(From == To) ? 0 : 4)
                    // There the runtime halts on a stray surrogate.
                    if (!(round % 2 && form / 2 && is(From == wchar) && is(To == char)))
                        expect("the same trace", outcome!(compiled!(To, form / 2, form % 2, From))(text, stopAfter),
                            outcome!(hooked!(To, form / 2, form % 2, From))(text, stopAfter));
        }
    return verdict();
}
