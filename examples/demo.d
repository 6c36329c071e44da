// Ordinary D that makes many short-lived blocks: it looks for the closest word in a small dictionary.
import core.memory : GC;
import std.datetime.stopwatch : AutoStart, StopWatch;
import std.stdio : writefln;

static immutable dictionary = ["tree", "stack", "heap", "frame", "slice", "pass", "link", "loop"];

size_t editDistance(const(char)[] a, const(char)[] b)
{
    import std.algorithm.comparison : min;

    auto above = new size_t[b.length + 1], row = new size_t[b.length + 1];
    foreach (j, ref cell; above)
        cell = j;
    foreach (i, x; a)
    {
        row[0] = i + 1;
        foreach (j, y; b)
            row[j + 1] = min(above[j + 1] + 1, row[j] + 1, above[j] + (x != y));
        above[] = row[];
    }
    return above[$ - 1];
}

struct Match
{
    size_t index, distance = size_t.max;
}

Match* closest(const(char)[] word)
{
    auto best = new Match;
    foreach (index, candidate; dictionary)
    {
        const distance = editDistance(word, candidate);
        if (distance < best.distance)
            *best = Match(index, distance);
    }
    return best;
}

void main()
{
    const watch = StopWatch(AutoStart.yes);
    size_t checksum;
    foreach (i; 0 .. 500_000)
    {
        auto typo = dictionary[i % $].dup;
        typo[i / 8 % $] = cast(char) ('a' + i % 26);
        const match = closest(typo);
        checksum += match.index + match.distance;
    }
    writefln!"checksum %s, %5s ms, %,3d GC bytes"(checksum, watch.peek.total!"msecs", GC.allocatedInCurrentThread);
}
