// Rule: a result that points to the previous one keeps all the earlier ones live.
// Aims at: alternate
import harness;

struct State { State* previous; int value; }

pragma(inline, false) long history(const(State)* state)
{
    long digits;
    for (int steps; state && steps < 10; state = state.previous, ++steps)
        digits = digits * 10 + state.value;
    return digits;
}

pragma(inline, false) void link(State* next, State* previous) { next.previous = previous; }

pragma(inline, false) long subject(int rounds)
{
    State* current;
    foreach (i; 1 .. rounds + 1)
    {
        auto next = new State(null, i);
        link(next, current);
        current = next;
    }
    return history(current);
}

pragma(inline, false) int peek(const(int)* cell) { return *cell; }

pragma(inline, false) int control(int rounds)
{
    auto last = new int(1);
    foreach (i; 0 .. rounds)
    {
        auto next = new int(i);
        *next += peek(last) + peek(next);
        last = next;
    }
    return peek(last);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("history", subject(5 * one), 54_321);
    expect("control", control(4 * one), 13);
    return verdict();
}
