// Large scratch blocks: one that `scope (exit)` reads last, without -release.
// RUN: %ldc --plugin=%plugin -O2 --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

pragma(inline, false) void scatter(long[] cells, int seed)
{
    foreach (i; 0 .. 50)
        cells[(seed + i * 997) % $] += i + 1;
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
    {
        auto cells = new long[16_000];
        scope (exit)
            total += cells[i + 997];
        scatter(cells, i);
    }
    return total;
}

int main() { return leavesAtMost!hot(140_000); }
