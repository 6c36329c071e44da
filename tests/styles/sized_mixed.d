// Run-time sizes: one site that is mostly small, and too large for the stack in 2 rounds of 256.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

pragma(inline, false) long spread(int[] cells, int seed)
{
    foreach (i; 0 .. 8)
        cells[(seed + i * i) % $] += i;
    return cells[0] + cells[$ - 1];
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        total += spread(new int[i % 128 == 5 ? 1000 : 12 + i % 8], i);
    return total;
}

int main() { return allocatesAtMost!hot(2 * 4096); }
