// Rule: thread-local variables and other threads outlive the frame.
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

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one);
    recycleHeap();
    new Thread(&reader).start().join();
    expect("thread-local", *threadLocal, 6);
    expect("other thread", received, 7);
    return verdict();
}
