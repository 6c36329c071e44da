// Rare escapes: the cold path is in a method that a callee calls, and the caller goes on using the block.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
// RUN: %ldc --plugin=%plugin -O2 -g --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

struct Alarms
{
    int[] latest;

    pragma(inline, false) int check(int[] samples)
    {
        if (samples[0] == 100)
            latest = samples;
        return samples[$ - 1];
    }
}

pragma(inline, false) int inspect(ref Alarms alarms, int[] samples) { return alarms.check(samples) + 1; }

pragma(inline, false) long hot(uint rounds)
{
    Alarms alarms;
    long total;
    foreach (i; 0 .. rounds)
    {
        auto samples = new int[2 + i % 6];
        samples[0] = i;
        total += inspect(alarms, samples);
        samples[1] = 7;
    }
    return total + alarms.latest[1];
}

int main() { return allocatesAtMost!hot(32); }
