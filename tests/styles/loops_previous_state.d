// Loops: each round makes an object from the last one, inside `try`/`finally`, with debug info.
// RUN: %ldc --plugin=%plugin -O3 -g --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

final class State { long position, speed = 1; }

pragma(inline, false) void advance(State next, const State last)
{
    if (last.speed == 0)
        throw new Exception("stalled");
    next.position = last.position + last.speed;
    next.speed = 1 + next.position % 5;
}

pragma(inline, false) long hot(uint rounds)
{
    long steps;
    auto state = new State;
    foreach (i; 0 .. rounds)
    {
        auto next = new State;
        try
            advance(next, state);
        finally
            ++steps;
        state = next;
    }
    return state.position + steps;
}

int main() { return allocatesAtMost!hot(0); }
