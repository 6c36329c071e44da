// Rule: a call goes to every class that can reach it, one of which may keep its argument or `this`.
// Aims at: devirtualize
import harness;

interface Sink { int take(int* value); }
class Padding { long unused = -1; }
final class Reader : Sink { int take(int* value) { return *value; } }

final class Keeper : Padding, Sink
{
    int* value;
    int take(int* value) { this.value = value; kept = this; return 0; }
}

struct Slot { Sink sink; }

__gshared Keeper kept;

pragma(inline, false) void replace(Slot* slot, bool really) { if (really) slot.sink = new Keeper; }

pragma(inline, false) int subject(int rounds)
{
    auto slot = new Slot(new Reader);
    int total;
    foreach (i; 1 .. rounds + 1)
    {
        total += slot.sink.take(new int(i));
        replace(slot, i == 2);
    }
    return total;
}

pragma(inline, false) Sink reader() { return new Reader; }
pragma(inline, false) int control(int value) { return reader().take(new int(value)); }

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("total", subject(3 * one), 3);
    recycleHeap();
    expect("kept argument", *kept.value, 3);
    expect("kept receiver", kept.unused, -1);
    expect("control", control(one), 1);
    return verdict();
}
