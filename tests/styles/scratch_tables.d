// Tables that live for one call, used in each of the usual ways.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

pragma(inline, false) long counted(uint seed)
{
    int[uint] tally;
    foreach (i; 0 .. 16)
        ++tally[(seed + i * i) % 11];
    return tally.length * 100 + tally.get(3, 0);
}

pragma(inline, false) long named(uint seed)
{
    static immutable names = ["one", "two", "three"];
    long[string] totals;
    foreach (i; 0 .. 9)
        totals[names[(seed + i * i) % 3]] += i;
    auto found = "two" in totals;
    return found ? *found : -1;
}

pragma(inline, false) long visited(uint seed)
{
    uint[uint] squares;
    foreach (i; 0 .. 6)
        squares[seed + i] = i * i;
    squares.remove(seed + 1);
    long total;
    foreach (key, value; squares)
        total += key * value;
    return total;
}

pragma(inline, false) long paired(uint seed)
{
    // The compiler's interpreter lacks `require`.
    if (__ctfe)
        return 11 * seed + 14;
    uint[uint] squares;
    foreach (i; 0 .. 6)
        squares.require(seed + i % 4, i);
    squares.update(seed, () => 0u, (ref uint value) { value += 5; });
    long total;
    foreach (entry; squares.byKeyValue)
        total += entry.key * entry.value;
    return total;
}

long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        total += counted(i) + named(i) + visited(i) + paired(i);
    return total;
}

int main() { return allocatesAtMost!hot(0); }
