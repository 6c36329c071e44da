// Rule: thread-local variables and other threads outlive the frame.
// Aims at: fixed
import harness;
import core.atomic : atomicExchange, atomicLoad;
import core.thread : Thread;

int* threadLocal;
shared int* mailbox;
__gshared int received;

pragma(inline, false) void subject(int seed)
{
    threadLocal = new int(seed + 5);
    atomicExchange(&mailbox, cast(shared) new int(seed + 6));
}

void reader() { received = *atomicLoad(mailbox); }

pragma(inline, false) int peek(const(int)* cell) { return *cell; }
pragma(inline, false) int control(int seed) { return peek(new int(seed + 1)); }

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one);
    recycleHeap();
    new Thread(&reader).start().join();
    expect("thread-local", *threadLocal, 6);
    expect("other thread", received, 7);
    expect("control", control(one), 2);
    return verdict();
}
