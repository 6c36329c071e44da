// Rare escapes: a struct's method keeps a sample in 4 rounds of 256, with debug info.
// RUN: %ldc --plugin=%plugin -O3 -release -g --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

final class Sample { int value; int[8] history; }

pragma(inline, false) int smooth(Sample sample) { return sample.history[sample.value % 8] += sample.value; }

struct Recorder
{
    Sample last;

    pragma(inline, false) int record(int value)
    {
        auto sample = new Sample;
        sample.value = value;
        const smoothed = smooth(sample);
        if (value % 64 == 63)
            last = sample;
        return smoothed;
    }
}

pragma(inline, false) long hot(uint rounds)
{
    Recorder recorder;
    long total;
    foreach (i; 0 .. rounds)
        total += recorder.record(i);
    return total + recorder.last.value;
}

int main() { return allocatesAtMost!hot(4 * 64); }
