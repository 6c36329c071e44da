// Nested blocks: an Appender that starts without a header, in a struct, inside try/finally, with mixed sizes.
// RUN: %ldc --plugin=%plugin -O3 --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;
import std.array : Appender;

struct Digits
{
    Appender!(int[]) all;
    pragma(inline, false) void add(int digit) { all ~= digit; }
}

pragma(inline, false) int[] digitsOf(uint count)
{
    Digits digits;
    foreach (i; 0 .. count)
        digits.add(i % 10);
    return digits.all[];
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
    {
        try
            total += digitsOf(i == 100 ? 1000 : 1 + i % 50)[$ / 2];
        finally
            ++total;
    }
    return total;
}

// Only the one long array outgrows the stack.
int main() { return allocatesAtMost!hot(8192); }
