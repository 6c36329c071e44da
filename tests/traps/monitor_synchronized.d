// Rule: locking an object gives it a monitor that only the collector's finalisation releases,
// even if its class has no destructor. _d_monitorenter is an escape.
// Aims at: fixed
import harness;
import core.memory : GC;

final class Tally { int count; }

pragma(inline, false) int subject(int seed)
{
    auto tally = new Tally;
    synchronized (tally)
        tally.count += seed;
    return tally.count;
}

struct MallocTotals { size_t[7] other; size_t inUse; size_t[2] rest; }
extern (C) MallocTotals mallinfo2(); // glibc 2.33 or later

pragma(inline, false) int bump(Tally tally) { return ++tally.count; }
pragma(inline, false) int control() { return bump(new Tally); }

int main(string[] args)
{
    const one = cast(int) args.length;
    enum rounds = 40_000;
    const before = mallinfo2().inUse;
    long total;
    foreach (i; 0 .. rounds)
        total += subject(one);
    scrubStack();
    GC.collect();
    expect("total", total, rounds);
    expect("monitors leaked", mallinfo2().inUse > before + rounds * 16, 0);
    expect("control", control(), 1);
    return verdict();
}
