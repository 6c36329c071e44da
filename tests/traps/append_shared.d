// Rule: for shared elements the used length is claimed atomically, one append at a time; spare
// room may not be cached or claimed ahead. The two threads take turns, so the order is fixed.
// Aims at: append-loop
import harness;
import core.atomic : atomicLoad, atomicStore;
import core.thread : Thread;

__gshared shared(int)[] common, theirs;
shared int turn;

void await(int wanted)
{
    while (atomicLoad(turn) != wanted)
        Thread.yield();
}

void intruder()
{
    await(1);
    theirs = common.ptr[0 .. 4];
    theirs ~= -1;
    atomicStore(turn, 2);
}

pragma(inline, false) shared(int)[] subject(shared(int)[] mine, int rounds)
{
    foreach (i; 0 .. rounds)
    {
        mine ~= i;
        if (i != 2)
            continue;
        atomicStore(turn, 1);
        while (atomicLoad(turn) != 2) // no call: the atomics are the only barrier
        {
        }
    }
    return mine;
}

pragma(inline, false) size_t control(ref int[] array, int rounds)
{
    foreach (i; 0 .. rounds)
        array ~= i;
    return array.length;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    common = new shared(int)[1];
    common.reserve(64);
    auto thread = new Thread(&intruder).start();
    auto mine = subject(common, 8 * one);
    thread.join();
    expect("their copy of my last element", theirs[3], 2);
    expect("their element", theirs[4], -1);
    expect("my element", mine[4], 3);
    expect("they grew in place", theirs.ptr is common.ptr, 1);
    int[] plain;
    expect("control", control(plain, 50 * one), 50);
    return verdict();
}
