// Through calls: the closure of a std.algorithm pipeline.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;
import std.algorithm.iteration : filter, fold, map;

pragma(inline, false) long weigh(const(int)[] values, int factor, int floor)
{
    return values.map!(value => value * factor).filter!(value => value > floor).fold!((a, b) => a + b)(0L);
}

pragma(inline, false) long hot(uint rounds)
{
    static immutable values = [3, 1, 4, 1, 5, 9, 2, 6];
    long total;
    foreach (i; 0 .. rounds)
        total += weigh(values, i % 7, i % 11);
    return total;
}

int main() { return allocatesAtMost!hot(0); }
