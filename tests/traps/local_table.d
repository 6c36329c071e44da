// Rule: a table leaves the heap only if no pointer into it outlives it, and keeps its order and what it points to.
// Aims at: local-table
import core.memory : GC;
import harness;

__gshared int[int] keptTable;
__gshared int* keptValue;

pragma(inline, false) long control(int count)
{
    int[int] tally;
    foreach (i; 0 .. count)
        tally[i * 7 % 101] += i;
    long total = tally.length;
    foreach (i; 0 .. 101)
        if (auto found = i in tally)
            total += *found * i;
    return total;
}

pragma(inline, false) void tableKept(int n) { int[int] table; table[n] = 7; keptTable = table; }
pragma(inline, false) void valueKept(int n) { int[int] table; table[n] = 8; keptValue = n in table; }
pragma(inline, false) int* valueReturned(int n) { int[int] table; table[n] = 9; return n in table; }
pragma(inline, false) void keep(int* value) { keptValue = value; }
pragma(inline, false) void valuePassed(int n) { int[int] table; table[n] = 6; keep(n in table); }

/// The value of the previous round's table is still in use.
pragma(inline, false) int previousRound(int rounds)
{
    int total;
    int* previous;
    foreach (i; 0 .. rounds)
    {
        int[int] table;
        table[rounds] = i + 1;
        total += previous ? *previous : 0;
        previous = rounds in table;
    }
    return total;
}

pragma(inline, false) int freshEachRound(int rounds)
{
    int total;
    foreach (i; 0 .. rounds)
    {
        int[int] table;
        foreach (j; 0 .. i % 3 * 20)
            ++table[j];
        total += table.length + table.get(1, 0);
    }
    return total;
}

pragma(inline, false) long* cell(long value) { __gshared long* last; scope (exit) last = null; return last = new long(value); }

pragma(inline, false) long onlyReferences(int count)
{
    long*[int] cells;
    foreach (i; 0 .. count)
        cells[i] = cell(i);
    recycleHeap();
    long total;
    foreach (i; 0 .. count)
        total += *cells[i];
    return total;
}

/// The loop's buckets are reserved, in a table that has keys already.
pragma(inline, false) long counted(int count)
{
    long[int] squares;
    squares[-1] = squares[2] = 1;
    foreach (i; 0 .. count)
        squares[2 * i] = i * i;
    recycleHeap();
    long total = squares.length;
    foreach (i; -1 .. 2 * count)
        if (auto found = i in squares)
            total += *found;
    return total;
}

/// Buckets for all rounds, in each round, would take hundreds of megabytes.
pragma(inline, false) long resetInCountedLoop(int count)
{
    long total;
    foreach (i; 0 .. count)
    {
        int[int] table;
        table[i] = i;
        total += table.length;
    }
    return total;
}

pragma(inline, false) long order(bool escapes)(int count, int removed)
{
    int[int] table;
    foreach (i; 0 .. count)
        table[i * 37] = i;
    foreach (i; 0 .. removed)
        table.remove(i * 37);
    static if (escapes)
        keptTable = table;
    long hash;
    foreach (key; table.keys)
        hash = hash * 31 + key;
    return hash;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    foreach (count; [0, 1, 6, 7, 25, 26, 300])
    {
        long want = count < 101 ? count : 101;
        foreach (i; 0 .. count)
            want += i * (i * 7 % 101);
        expect("control", control(count * one), want);
        expect("only references", onlyReferences(count * one), count * (count - 1) / 2);
        foreach (removed; [0, count / 2, count])
            expect("order", order!false(count * one, removed), order!true(count * one, removed));
    }
    foreach (long count; [2, 25, 26, 102, 103, 5000])
        expect("counted", counted(cast(int) count * one), count + 2 + (count - 1) * count * (2 * count - 1) / 6);
    const before = GC.allocatedInCurrentThread;
    expect("reset in a counted loop", resetInCountedLoop(5000 * one), 5000);
    expect("its bytes are few", GC.allocatedInCurrentThread - before < 4 << 20, true);
    tableKept(one);
    valueKept(one);
    auto returned = valueReturned(one);
    scrubStack();
    expect("kept", keptTable[1] * 100 + *keptValue * 10 + *returned, 789);
    valuePassed(one);
    scrubStack();
    expect("passed", *keptValue, 6);
    expect("the previous round", previousRound(4 * one), 6);
    expect("fresh each round", freshEachRound(6 * one), 124);
    return verdict();
}
