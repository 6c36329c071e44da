// Rule: every execution of a site yields T.init again, and T.init is not always zero.
// Aims at: fixed
import harness;

enum Level : short { low = 3, high = 9 }
struct Mixed { int zero; ubyte seven = 7; }

pragma(inline, false) long subject(int rounds, size_t at)
{
    long stale;
    foreach (i; 0 .. rounds)
    {
        auto counts = new int[8], reals = new float[8], text = new char[8];
        auto levels = new Level[8], mixed = new Mixed[8];
        const k = (at + i) & 7;
        stale += counts[k] != 0;
        stale += (reals[k] == reals[k]) * 100;
        stale += (text[k] != 0xFF) * 10_000;
        stale += (levels[k] != Level.low) * 1_000_000;
        stale += (mixed[k].zero != 0 || mixed[k].seven != 7) * 100_000_000L;
        foreach (j; 0 .. 8)
        {
            counts[j] = 1 + i;
            reals[j] = i;
            text[j] = 'x';
            levels[j] = Level.high;
            mixed[j] = Mixed(1, 1);
        }
    }
    return stale;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    scrubStack();
    expect("elements that were not .init", subject(20 * one, one), 0);
    return verdict();
}
