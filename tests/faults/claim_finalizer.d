// A finaliser appends to an array that has room, while a loop is appending to it.
// RUN: %ldc --plugin=%plugin -O3 %s -of=%t && %t | grep -x ok
import core.stdc.stdio;
__gshared int[] events;
__gshared int finalized;
__gshared Object last;
class Resource { ~this() { if (events.length) { events ~= -1; finalized++; } } }
pragma(inline, false) void work(int n) { foreach (i; 0 .. n) { events ~= i; last = new Resource; } }
void main()
{
    events.reserve(1_000_000);
    work(300_000);
    puts(finalized && events.length == 300_000 + finalized ? "ok" : "wrong");
    events = null;
}
