// Rule: an object whose class, base class or field has a destructor stays with the collector.
// GC.runFinalizers makes the count exact.
// Aims at: fixed
import harness;
import core.memory : GC;

__gshared int ownRuns, baseRuns, fieldRuns;

final class Own { int value; ~this() { ++ownRuns; } }
class Base { int value; ~this() { ++baseRuns; } }
final class Derived : Base { }
struct Guard { int value; ~this() { ++fieldRuns; } }
final class Host { Guard guard; }

pragma(inline, false) int subject(int seed)
{
    auto own = new Own, derived = new Derived, host = new Host;
    own.value = derived.value = host.guard.value = seed;
    return own.value + derived.value + host.guard.value;
}

void finalizeAll(TypeInfo_Class info) { GC.runFinalizers(info.destructor[0 .. 1]); }

final class Plain { int value; }

pragma(inline, false) int probe(Plain plain) { return ++plain.value; }
pragma(inline, false) int control() { return probe(new Plain); }

int main(string[] args)
{
    const one = cast(int) args.length;
    foreach (i; 0 .. 5 * one)
        expect("sum", subject(i), 3 * i);
    finalizeAll(typeid(Own));
    finalizeAll(typeid(Base));
    finalizeAll(typeid(Host));
    expect("own destructor runs", ownRuns, 5);
    expect("inherited destructor runs", baseRuns, 5);
    expect("field destructor runs", fieldRuns, 5);
    expect("control", control(), 1);
    return verdict();
}
