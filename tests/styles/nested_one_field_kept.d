// Nested blocks: of a struct's two arrays, its method lets only one out. With debug info.
// RUN: %ldc --plugin=%plugin -O3 -release -g --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

__gshared int[] kept;

struct Job
{
    int[] scratch, result;

    pragma(inline, false) void run(int seed)
    {
        foreach (i, ref cell; scratch)
            cell = cast(int)(seed * i);
        result[0] = scratch[seed % $];
        if (!__ctfe)
            kept = result;
    }
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
    {
        auto job = new Job(new int[20], new int[2]);
        job.run(i);
        total += job.result[0];
    }
    return total;
}

int main() { return allocatesAtMost!hot(256 * 16); }
