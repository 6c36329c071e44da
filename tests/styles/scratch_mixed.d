// Large scratch blocks: one site that is small and large in turn, passed through an interface.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

interface Kernel { int apply(int[] cells); }

final class Stamp : Kernel
{
    pragma(inline, false) int apply(int[] cells)
    {
        foreach (i; 0 .. 20)
            cells[i * 131 % $] += i;
        return cells[131 % $] + cells[$ - 1];
    }
}

pragma(inline, false) long hot(uint rounds)
{
    Kernel kernel = new Stamp;
    long total;
    foreach (i; 0 .. rounds)
        total += kernel.apply(new int[i % 2 ? 30_000 + i : 4 + i]);
    return total;
}

int main() { return leavesAtMost!hot(140_000); }
