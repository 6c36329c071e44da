// Virtual calls in a program that has Phobos's files, clocks and sockets in its link.
import std.datetime.systime : Clock;
import std.file : exists;
import std.socket : InternetAddress;
import std.stdio : writeln;

class Scope
{
    Scope outer;
    int[string] names;
    this(Scope outer) { this.outer = outer; }
    pragma(inline, false) int neverOverridden(string name) { auto found = name in names; return found ? *found : outer.neverOverridden(name); }
    pragma(inline, false) int overridden(const int[] all) { return all[0]; }
}

class Module : Scope
{
    this() { super(null); }
    pragma(inline, false) override int overridden(const int[] all) { return all[1]; }
}

__gshared Scope inner;

void main(string[] args)
{
    import core.memory : GC;

    inner = new Module;
    inner.names["x"] = 5;
    foreach (i; 0 .. 100_000)
        inner = new Scope(inner);
    const before = GC.allocatedInCurrentThread;
    int total = inner.neverOverridden("x");
    // The time zone's singleton makes a lock, whose finaliser does not need this loop's garbage.
    foreach (i; 0 .. 1000)
        total += (i ? inner : inner.outer).overridden([i, 1]) + (Clock.currTime.year < 0);
    writeln(total, GC.allocatedInCurrentThread - before < 1000 ? " stack" : " heap");
    if (args.length > 1 && args[1].exists)
        writeln(InternetAddress.parse(args[1]));
}
