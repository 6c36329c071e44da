// Rule: a delegate's context escapes with the delegate: a closure frame, what the frame
// points to, or the object of a method.
// Aims at: fixed
import harness;

final class Meter
{
    int reading;
    int read() { return reading; }
}

__gshared int delegate()[2] callbacks;

pragma(inline, false) void enrol(size_t slot, int delegate() callback) { callbacks[slot] = callback; }

pragma(inline, false) void subject(int seed)
{
    int calls = seed;
    auto step = new int(seed * 10);
    enrol(0, () => calls += *step);

    auto meter = new Meter;
    meter.reading = seed * 42;
    enrol(1, &meter.read);
}

pragma(inline, false) int call(int delegate() callback) { return callback(); }
pragma(inline, false) int control(int seed) { return call(() => seed + 1); }

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one);
    recycleHeap();
    expect("method", callbacks[1](), 42);
    expect("closure, first call", callbacks[0](), 11);
    expect("closure, second call", callbacks[0](), 21);
    expect("control", control(one), 2);
    return verdict();
}
