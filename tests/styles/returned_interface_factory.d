// Returned blocks: a factory that may not be inlined returns an interface, used in `try`/`finally`.
// RUN: %ldc --plugin=%plugin -O2 --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

interface Generator { int next(); }

final class Stepper : Generator
{
    int value, step;
    this(int step) { this.step = step; }
    int next() { return value += step; }
}

pragma(inline, false) Generator stepBy(int step) { return new Stepper(step); }

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
    {
        auto generator = stepBy(i);
        try
            total += generator.next();
        finally
            total += generator.next();
    }
    return total;
}

int main() { return allocatesAtMost!hot(0); }
