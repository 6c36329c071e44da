// Rule: a table that is built once is whole for every thread that races to use it first, and
// outlives collections and the thread that built it.
// Aims at: literal-table
import harness;
import core.atomic : atomicLoad, atomicOp;
import core.thread : Thread;

enum table = ["one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7];

shared int waiting = 4, total;

pragma(inline, false) int lookUp(string key)
{
    const found = key in table;
    return found ? *found : -1000;
}

void race()
{
    atomicOp!"-="(waiting, 1);
    while (atomicLoad(waiting))
        Thread.yield();
    foreach (i; 0 .. 100)
        atomicOp!"+="(total, lookUp(i % 2 ? "seven" : "one"));
}

int main()
{
    Thread[4] threads;
    foreach (ref thread; threads)
        thread = new Thread(&race).start();
    foreach (thread; threads)
        thread.join();
    expect("total", atomicLoad(total), 1600);
    recycleHeap();
    expect("after a collection", lookUp("three") * 10 + lookUp("six"), 36);
    return verdict();
}
