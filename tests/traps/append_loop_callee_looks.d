// Rule: a call in an append loop may read the array, ask for its capacity, append to it or
// replace it.
// Aims at: append-loop
import harness;

final class Log
{
    int[] entries;
    pragma(inline, false) size_t length() { return entries.length; }
    pragma(inline, false) bool ownsRoom() { return entries.capacity >= entries.length; }
    pragma(inline, false) void mark() { entries ~= 0; }
    pragma(inline, false) void restart() { entries = entries[0 .. 1]; }
}

pragma(inline, false) void subject(Log log, int rounds)
{
    size_t lengths, owned;
    foreach (i; 0 .. rounds)
    {
        log.entries ~= 1;
        lengths += log.length();
    }
    expect("lengths seen", lengths, 10);
    foreach (i; 0 .. rounds)
    {
        log.entries ~= 2;
        owned += log.ownsRoom();
    }
    expect("capacities seen", owned, 4);
    const before = log.entries;
    foreach (i; 0 .. rounds)
    {
        log.entries ~= 3 + i;
        if (i == 1)
            log.restart();
        if (i == 2)
            log.mark();
    }
    expect("entries", log.entries == [1, 5, 0, 6], true);
    expect("earlier slice", before == [1, 1, 1, 1, 2, 2, 2, 2], true);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    auto log = new Log;
    log.entries.reserve(64);
    subject(log, 4 * one);
    return verdict();
}
