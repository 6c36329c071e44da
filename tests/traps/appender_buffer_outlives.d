// Rule: an Appender's buffer stays on the heap if it, an earlier buffer, or the header outlives the frame.
// Aims at: appender-buffer
import harness;
import std.array : Appender, appender, split;
import std.format : format;

__gshared int[] early, viaCallee;
__gshared Appender!(int[]) copy;
__gshared string[] names;

pragma(inline, false) void peek(ref Appender!(int[]) all) { viaCallee = all[]; }

pragma(inline, false) int keepsEarlyBuffer(int seed)
{
    auto all = appender!(int[]);
    foreach (i; 0 .. 40)
    {
        all ~= seed + i;
        if (i == 2)
            early = all[];
    }
    return all[][39];
}

pragma(inline, false) int calleeKeeps(int seed)
{
    Appender!(int[]) all;
    all ~= seed;
    peek(all);
    return all[][0];
}

pragma(inline, false) void headerIsKept(int seed)
{
    auto all = appender!(int[]);
    copy = all;
    all ~= seed;
}

pragma(inline, false) void throwsResult(int seed) { throw new Exception(format("%d!", seed)); }
pragma(inline, false) void keepsSomeOfSplit(string line) { names = line.split(",")[1 .. $]; }

// Each round reads the results of the two before.
pragma(inline, false) long carried(int rounds)
{
    string older = "0", old = "0";
    long total;
    foreach (i; 0 .. rounds)
    {
        auto next = format("%d", i % 10);
        total += (older[0] - '0') * 100 + (old[0] - '0') * 10 + next[0] - '0';
        older = old;
        old = next;
    }
    return total;
}

pragma(inline, false) int control(int count)
{
    auto all = appender!(int[]);
    foreach (i; 0 .. count)
        all ~= i;
    return all[][$ / 2];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("last", keepsEarlyBuffer(one), 40);
    expect("first", calleeKeeps(one + 1), 2);
    headerIsKept(one + 2);
    keepsSomeOfSplit("a,bb,ccc");
    Exception caught;
    try
        throwsResult(one + 6);
    catch (Exception exception)
        caught = exception;
    expect("carried", carried(100 * one), 433 * 100 + 441 * 10 + 450);
    recycleHeap();
    copy ~= 4;
    expect("an early buffer", early[2], 3);
    expect("kept by a callee", viaCallee[0], 2);
    expect("through a copy", copy[][0] * 10 + copy[][1], 34);
    expect("a part of the result", names[1].length, 3);
    expect("in an exception", caught.msg == "7!", true);
    expect("control", control(4 * one), 2);
    return verdict();
}
