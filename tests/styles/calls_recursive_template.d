// Through calls: a recursive template with pointer and `out` parameters, without -release.
// RUN: %ldc --plugin=%plugin -O2 --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

struct Tally { long sum; int calls; }

pragma(inline, false) void split(T)(const(T)[] values, Tally* tally, out T largest)
{
    assert(values.length > 0);
    ++tally.calls;
    if (values.length == 1)
    {
        tally.sum += largest = values[0];
        return;
    }
    T left, right;
    split(values[0 .. $ / 2], tally, left);
    split(values[$ / 2 .. $], tally, right);
    largest = left > right ? left : right;
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (int i; 0 .. rounds)
    {
        auto tally = new Tally;
        auto largest = new int;
        int[] values = [i, 40, i % 9, 100 - i, 7];
        split(values, tally, *largest);
        total += tally.sum + tally.calls + *largest;
    }
    return total;
}

int main() { return allocatesAtMost!hot(0); }
