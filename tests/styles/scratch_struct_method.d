// Large scratch blocks: one of run-time size in a struct's method with two exits, with debug info.
// RUN: %ldc --plugin=%plugin -O3 -release -g --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

struct Orbit
{
    uint modulus;

    pragma(inline, false) int firstRepeat(uint value) const
    {
        auto seenAt = new int[modulus];
        foreach (step; 1 .. 200)
        {
            if (seenAt[value])
                return step - seenAt[value];
            seenAt[value] = step;
            value = (value * value + 1) % modulus;
        }
        return -1;
    }
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        total += Orbit(30_000 + i).firstRepeat(i);
    return total;
}

int main() { return leavesAtMost!hot(140_000); }
