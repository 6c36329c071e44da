// Returned blocks: a struct's methods hand an array of run-time size up two levels, with debug info.
// RUN: %ldc --plugin=%plugin -O3 -g --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

struct Polynomial
{
    const(int)[] terms;

    pragma(inline, false) int[] scaled(int factor) const
    {
        auto result = new int[terms.length];
        foreach (i, term; terms)
            result[i] = term * factor;
        return result;
    }

    pragma(inline, false) int[] negated() const { return scaled(-1); }
}

pragma(inline, false) long hot(uint rounds)
{
    static immutable terms = [2, 7, 1, 8, 2, 8];
    long total;
    foreach (i; 0 .. rounds)
    {
        const polynomial = Polynomial(terms[0 .. 1 + i % 6]);
        total += polynomial.scaled(i)[$ - 1] + polynomial.negated()[$ / 2];
    }
    return total;
}

int main() { return allocatesAtMost!hot(0); }
