// Loops: a struct's method makes a new generation of run-time size from the last one.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

struct Automaton
{
    ubyte rule;

    pragma(inline, false) long population(size_t width, uint generations) const
    {
        auto cells = new ubyte[width];
        cells[$ / 2] = 1;
        foreach (generation; 0 .. generations)
        {
            auto next = new ubyte[width];
            foreach (i; 1 .. width - 1)
                next[i] = rule >> (cells[i - 1] * 4 + cells[i] * 2 + cells[i + 1]) & 1;
            cells = next;
        }
        long alive;
        foreach (cell; cells)
            alive += cell;
        return alive;
    }
}

pragma(inline, false) long hot(uint rounds) { return Automaton(30).population(20 + rounds % 7, rounds); }

int main() { return allocatesAtMost!hot(0); }
