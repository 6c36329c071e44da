// Eight threads run fibers that move between them, and that build, check and share data. Arguments: seconds.
// Meanwhile threads start and end, foreign ones attach, and the process forks.
import core.atomic;
import core.memory : GC;
import core.stdc.stdio : printf;
import core.stdc.stdlib : abort;
import core.sys.posix.pthread : pthread_create, pthread_join, pthread_t;
import core.sys.posix.sys.wait : waitpid;
import core.sys.posix.unistd : _exit, fork;
import core.thread;
import core.time : MonoTime, msecs, seconds;
import probe;

void require(bool condition, int line = __LINE__) nothrow @nogc
{
    if (!condition)
    {
        printf("failed on line %d\n", line);
        abort();
    }
}

shared size_t finalized;

struct Resource
{
    size_t key;

    ~this()
    {
        require(key < 1 << 20);
        finalized.atomicOp!"+="(1);
    }
}

class Node
{
    size_t key;
    Node[] children;
    string label;
    size_t[] numbers;
    size_t[string] table;
    Resource* resource;
    size_t delegate() closure;

    final void verify()
    {
        require(key < 1 << 20 && closure() == key && label.length == key % 40);
        foreach (letter; label)
            require(letter == 'a' + key % 26);
        foreach (index, number; numbers)
            require(number == key + index);
        require(!resource || resource.key == key);
        require(!table || table[label] == key);
        foreach (child; children)
            child.verify();
    }
}

final class Finalized : Node
{
    ~this()
    {
        require(key < 1 << 20);
        key = size_t.max;
    }
}

Node build(ref Random random, int depth)
{
    auto node = random.below(8) ? new Node : new Finalized;
    const key = node.key = random.below(1 << 20);
    node.closure = () => key;
    foreach (_; 0 .. key % 40)
        node.label ~= cast(char)('a' + key % 26);
    foreach (index; 0 .. random.below(random.below(50) ? 6 : 2000))
    {
        node.numbers ~= key + index;
        if (Fiber.getThis && random.below(200) == 0)
            Fiber.yield();
    }
    switch (random.below(12))
    {
        case 0: node.resource = new Resource(key); break;
        case 1: node.table[node.label.idup] = key; break;
        case 2: synchronized (node) node.numbers = node.numbers.dup; break;
        case 3: GC.free(GC.realloc(GC.malloc(1 + random.below(9000)), 1 + random.below(9000))); break;
        case 4: GC.free(GC.malloc(1 + random.below(100))); break;
        default:
    }
    foreach (_; 0 .. depth ? random.below(5) : 0)
        node.children ~= build(random, depth - 1);
    if (Fiber.getThis && random.below(4) == 0)
        Fiber.yield();
    return node;
}

shared Node[64] published;
shared Fiber[32] waiting;
shared bool stop;

void churn(ref Random random)
{
    auto tree = build(random, 3);
    if (auto other = cast() atomicExchange(&published[random.below($)], cast(shared) tree))
        other.verify();
    tree.verify();
}

Fiber newFiber(ulong seed)
{
    return new Fiber({
        auto random = Random(seed);
        for (;;)
            churn(random);
    }, 64 << 10);
}

void runFibers()
{
    auto random = Random(Thread.getThis.id);
    while (!stop.atomicLoad)
    {
        auto slot = &waiting[random.below($)];
        if (auto fiber = cast() atomicExchange(slot, cast(shared Fiber) null))
        {
            fiber.call();
            atomicStore(*slot, cast(shared) fiber);
        }
    }
}

void churnBriefly()
{
    auto random = Random(MonoTime.currTime.ticks);
    churn(random);
}

extern (C) void* foreignThread(void*)
{
    thread_attachThis();
    churnBriefly();
    thread_detachThis();
    return null;
}

void main(string[] args)
{
    foreach (seed, ref slot; waiting)
        slot = cast(shared) newFiber(seed);
    // More children than a marking stack holds at first.
    auto wide = new Node[][](3000, 1);
    auto random = Random(99);
    foreach (row; wide)
        row[0] = build(random, 0);
    GC.addRange(wide.ptr, wide.length * wide[0].sizeof);

    auto group = new ThreadGroup;
    foreach (_; 0 .. 8)
        group.create(&runFibers);
    const end = MonoTime.currTime + args[1].argument.seconds;
    while (MonoTime.currTime < end || GC.profileStats.numCollections < 50)
    {
        new Thread(&churnBriefly).start().join();
        pthread_t foreign;
        require(pthread_create(&foreign, null, &foreignThread, null) == 0 && pthread_join(foreign, null) == 0);
        const child = fork();
        if (child == 0)
        {
            // druntime's list of threads is wrong in the child, so it cannot collect.
            GC.disable();
            foreach (size; 1 .. 3000)
                require(GC.sizeOf(GC.malloc(size)) >= size);
            _exit(0);
        }
        int status = -1;
        while (waitpid(child, &status, 0) != child) {}
        require(status == 0);
        GC.minimize();
        Thread.sleep(10.msecs);
    }
    stop.atomicStore(true);
    group.joinAll();
    foreach (row; wide)
        row[0].verify();
    require(finalized.atomicLoad > 0);
    printf("ok after %zu collections\n", GC.profileStats.numCollections);
}
