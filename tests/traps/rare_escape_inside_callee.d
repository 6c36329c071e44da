// Rule: when a callee moves a block, every frame above it uses the moved one, also in a handler.
// Aims at: rare-escape
import harness;

struct Pair { long first, second; }

final class Carrier : Exception
{
    Pair* pair;
    this(Pair* pair) { super("carrier"); this.pair = pair; }
}

__gshared Pair* kept;
__gshared long* keptField;

pragma(inline, false) long mayKeep(Pair* pair)
{
    if (pair.first == 1)
        kept = pair;
    return ++pair.second;
}

pragma(inline, false) long middle(Pair* pair) { return mayKeep(pair) + (pair.second += 10); }

pragma(inline, false) long throughTwo(long first)
{
    auto pair = new Pair(first);
    const result = middle(pair);
    pair.second += 100;
    return result + (pair is kept);
}

pragma(inline, false) void mayKeepField(long* field) { if (*field == 2) keptField = field; }

pragma(inline, false) void interior(long second)
{
    auto pair = new Pair(7, second);
    mayKeepField(&pair.second);
    pair.second *= pair.first;
}

pragma(inline, false) void mayThrow(Pair* pair) { if (pair.first == 3) throw new Carrier(pair); }

pragma(inline, false) long handlerUses(long first)
{
    auto pair = new Pair(first);
    try
        mayThrow(pair);
    catch (Carrier carrier)
    {
        pair.second = 5;
        return carrier.pair.second;
    }
    return 0;
}

pragma(inline, false) void swallow(Pair* pair)
{
    try
        mayThrow(pair);
    catch (Carrier carrier)
        kept = carrier.pair;
}

pragma(inline, false) void calleeCatches(long first)
{
    auto pair = new Pair(first);
    swallow(pair);
    pair.second = 6;
}

pragma(inline, false) void keepOneWriteOther(Pair* one, Pair* other)
{
    if (one.first == 4)
        kept = one;
    other.second = 8;
}

pragma(inline, false) void passedTwice(long first)
{
    auto pair = new Pair(first);
    keepOneWriteOther(pair, pair);
}

struct Big { long[8] all; }
__gshared void function(Big*) visitor;

pragma(inline, false) long mayShowCopy(Big copy, long index)
{
    if (index == 3)
        visitor(&copy);
    return copy.all[index];
}

pragma(inline, false) long passedByValue(long index)
{
    auto big = new Big;
    big.all[index] = 5;
    return mayShowCopy(*big, index) + big.all[3];
}

// Only the first round's block is kept.
pragma(inline, false) long inLoop(long rounds)
{
    long total;
    foreach (round; 1 .. rounds)
    {
        auto pair = new Pair(round, 10 * round);
        mayKeep(pair);
        total += pair.second++;
    }
    return total;
}

int main(string[] args)
{
    const long one = args.length;
    expect("not kept", throughTwo(one + 8), 12);
    expect("kept", throughTwo(one), 13);
    interior(one + 1);
    recycleHeap();
    expect("written in three frames", kept.second, 111);
    expect("a field", *keptField, 14);
    expect("used by a handler", handlerUses(one + 2), 5);
    calleeCatches(one + 2);
    expect("caught below", kept.second, 6);
    passedTwice(one + 3);
    expect("passed twice", kept.second, 8);
    visitor = (copy) { copy.all[3] += 1000; };
    expect("passed by value", passedByValue(one + 2), 1010);
    expect("rounds", inLoop(one + 4), 104);
    recycleHeap();
    expect("the first round's", kept.second, 12);
    return verdict();
}
