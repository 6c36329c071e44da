// Local appends: structs gathered in `try` and read in `finally`, with debug info.
// RUN: %ldc --plugin=%plugin -O3 -g --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

struct Factor { int prime, power; }

pragma(inline, false) int divideOut(ref int number, int prime)
{
    if (number == 0)
        throw new Exception("zero has no factors");
    int power;
    for (; number % prime == 0; number /= prime)
        ++power;
    return power;
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
    {
        Factor[] factors;
        int number = i + 2;
        try
        {
            foreach (prime; 2 .. 14)
                if (const power = divideOut(number, prime))
                    factors ~= Factor(prime, power);
        }
        finally
            foreach (factor; factors)
                total += factor.prime * factor.power;
    }
    return total;
}

int main() { return allocatesAtMost!hot(0); }
