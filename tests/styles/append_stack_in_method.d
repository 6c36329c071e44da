// Local appends: a work list that a struct's method pushes and pops, without -release.
// RUN: %ldc --plugin=%plugin -O2 --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

struct Heap
{
    uint size;

    pragma(inline, false) long sumOfLeaves() const
    {
        uint[] pending;
        pending ~= 1;
        long total;
        while (pending.length)
        {
            const node = pending[$ - 1];
            pending = pending[0 .. $ - 1];
            if (2 * node > size)
                total += node;
            else
            {
                pending ~= 2 * node;
                pending ~= 2 * node + 1;
            }
        }
        return total;
    }
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        total += Heap(i % 16).sumOfLeaves();
    return total;
}

int main() { return allocatesAtMost!hot(0); }
