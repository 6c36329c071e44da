// Loops: two rows exchanged by Phobos's `swap`, without -release.
// RUN: %ldc --plugin=%plugin -O2 --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;
import std.algorithm.mutation : swap;

pragma(inline, false) long binomial(uint n, uint k)
{
    auto row = new long[k + 1], next = new long[k + 1];
    row[0] = next[0] = 1;
    foreach (i; 0 .. n)
    {
        foreach (j; 1 .. k + 1)
            next[j] = row[j - 1] + row[j];
        swap(row, next);
    }
    return row[k];
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        total += binomial(i % 12, i % 5);
    return total;
}

int main() { return allocatesAtMost!hot(0); }
