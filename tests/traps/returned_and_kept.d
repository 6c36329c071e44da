// Rule: a result is fresh only if the callee leaves no other way to it, on any path.
// Aims at: returned
import harness;

struct Item { int value; Item* self; }

final class Carrier : Exception
{
    Item* item;
    this(Item* item) { super("carrier"); this.item = item; }
}

__gshared Item* cached, viaOut, viaThrow;

pragma(inline, false) Item* memoised(int value)
{
    auto item = new Item(value);
    if (cached is null)
        cached = item;
    return item;
}

pragma(inline, false) Item* alsoOut(int value, out Item* copy) { return copy = new Item(value); }

pragma(inline, false) Item* orThrow(int value)
{
    auto item = new Item(value);
    if (value > 0)
        throw new Carrier(item);
    return item;
}

pragma(inline, false) int subject(int seed)
{
    const total = memoised(seed).value + alsoOut(seed + 1, viaOut).value;
    try
        return total + orThrow(seed + 2).value;
    catch (Carrier carrier)
        viaThrow = carrier.item;
    return total;
}

pragma(inline, false) Item* fresh(int value) { return new Item(value); }
pragma(inline, false) int control(int value) { return fresh(value).value; }

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("total", subject(one), 3);
    recycleHeap();
    expect("cached", cached.value, 1);
    expect("given to an out parameter", viaOut.value, 2);
    expect("thrown", viaThrow.value, 3);
    expect("control", control(one), 1);
    return verdict();
}
