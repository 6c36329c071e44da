// Passes arrays to virtual calls whose receivers it cannot know, and says which calls used the heap.
import readers;
import core.memory : GC;
import std.range.interfaces : OutputRange;
import std.stdio : writefln;

__gshared Reader[] all;
__gshared Expression[] expressions;
__gshared Store[] stores;
__gshared OutputRange!(long[])[] sinks;

// A template, since ModuleInfo would refer to the missing ClassInfo of a plain class.
pragma(LDC_no_typeinfo) class Anonymous() : Expression
{
    override long evaluate(const(long)[] variables) { kept = variables; return variables[$ - 1]; }
}

class Sink : OutputRange!(long[]) { void put(long[] values) {} }

pragma(inline, false) long drain(OutputRange!(long[]) sink, long[] values) { sink.put(values); return 0; }

pragma(inline, false) long call(alias use)(size_t round)
{
    auto values = new long[1 + round % 8];
    foreach (index, ref value; values)
        value = round + index;
    return use(round, values);
}

void report(string what, alias use)()
{
    const before = GC.allocatedInCurrentThread;
    long total;
    foreach (round; 0 .. 1000)
        total += call!use(round);
    const place = GC.allocatedInCurrentThread == before ? "stack" : "heap";
    writefln("%s: %s on the %s, kept %s", what, total, place, kept);
    kept = null;
}

void main(string[] args)
{
    all = [cast(Reader) new Nth!0, new Nth!1, new Nth!2, new Nth!3, new Nth!4, new Last];
    expressions = [new Sum(new Variable, new Sum(new Variable, new Variable)), new Variable, new Refusal];
    stores = [new Store, new Hoarder];
    sinks = [new Sink, new Sink];
    const fourth = all[3];
    version (Ping)
        ping();
    version (Linked)
        all[3] = makeStranger();
    version (Loaded)
    {
        import core.sys.posix.dlfcn : RTLD_NOW, dlopen, dlsym;
        all[3] = (cast(typeof(&makeStranger)) dlopen((args[1] ~ '\0').ptr, RTLD_NOW).dlsym("makeStranger"))();
    }
    version (Anonymous)
    {
        __gshared anonymous = new Anonymous!();
        expressions[1] = anonymous;
    }
    report!("interface", (round, values) => readWith(all[round % $], values));
    report!("recursion", (round, values) => expressions[round % 2].evaluate(values));
    report!("keeper", (round, values) => putIn(stores[round % $], values));
    report!("known class", (round, values) => putIn(new Shelf, values));
    report!("Phobos's template", (round, values) => drain(sinks[round % $], values));
    if (all[3] !is fourth)
        writefln("stranger kept %s", all[3].read(null));
}

extern (C) Reader makeStranger();
extern (C) void ping();
