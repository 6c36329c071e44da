// Rule: a callee is specialised for a delegate only where it calls that delegate: it may swap it
// for another, or recurse with another.
// Aims at: specialize
import harness;

alias Step = int delegate(int);

pragma(inline, false) int alternate(Step a, Step b, int rounds)
{
    int digits;
    foreach (i; 0 .. rounds)
    {
        digits = digits * 10 + a(i);
        auto previous = a;
        a = b;
        b = previous;
    }
    return digits;
}

pragma(inline, false) int wrap(Step step, int depth)
{
    return depth ? wrap(x => step(x) * 10 + depth, depth - 1) : step(0);
}

pragma(inline, false) void subject(int seed)
{
    expect("swapped", alternate(i => seed, i => seed + i, 4 * seed), 1214);
    expect("wrapped", wrap(x => x + 8 + seed, 3 * seed), 9321);
}

pragma(inline, false) void times(int rounds, void delegate(int) action)
{
    foreach (i; 0 .. rounds)
        action(i);
}

pragma(inline, false) int control(int rounds)
{
    int total;
    times(rounds, (i) { total += i; });
    return total;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one);
    expect("control", control(5 * one), 10);
    return verdict();
}
