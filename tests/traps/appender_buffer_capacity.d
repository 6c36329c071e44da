// Rule: an Appender on the stack has the capacity of one on the heap, moves when that does, and starts null.
// Aims at: appender-buffer
import harness;
import std.array : Appender, appender;

__gshared Appender!(ubyte[]) onHeap;

/// Sums the capacities, and the rounds in which a slice stops following the array.
long history()(ref Appender!(ubyte[]) all, int reserved, int count)
{
    long sum = all[] is null && all.capacity == 0;
    all.reserve(reserved);
    foreach (i; 0 .. count)
    {
        auto before = all[];
        all.put(cast(ubyte) 1);
        all[][0] = cast(ubyte) (i + 2);
        sum = sum * 31 + all.capacity + (before.length && before[0] == all[][0] ? 0 : i);
    }
    return sum;
}

pragma(inline, false) long subject(int reserved, int count)
{
    auto all = appender!(ubyte[]);
    return history(all, reserved, count);
}

int main(string[] args)
{
    foreach (reserved; 0 .. 600 * cast(int) args.length)
    {
        onHeap = appender!(ubyte[]);
        expect("history", subject(reserved, 700), history(onHeap, reserved, 700));
    }
    return verdict();
}
