// Measures what a program depends on besides its values: memory, stack and the life of finalised objects.
module gauges;

import core.memory : GC;
import core.stdc.stdio : printf;
import core.stdc.stdlib : calloc;
import core.stdc.string : memset;
import core.volatile : volatileLoad, volatileStore;
import ldc.intrinsics : llvm_frameaddress;

// Small pools make the size of the heap follow its use closely.
extern (C) __gshared string[] rt_options = ["gcopt=parallel:0 minPoolSize:256K incPoolSize:256K"];

private __gshared
{
    size_t liveBytes, heapBytes, stackBytes, upperFrame;
    uint opened, finalizedEarly;
    bool* isFinalized;
}

private enum maxResources = 1 << 24;
// Divisible by the length of any cycle of calls, and by the usual factors of unrolling.
private enum measuredLevels = 24;
enum recursionDepth = measuredLevels + 4;

final class Resource
{
    uint id;
    this(uint id) { this.id = id; }
    ~this() { isFinalized[id] = true; }
}

// Programs read only `id`. `resource` is there to keep its object from being finalised.
struct Handle { Resource resource; uint id; }

pragma(inline, false):

Handle open()
{
    if (!isFinalized)
        isFinalized = cast(bool*) calloc(maxResources, 1);
    ++opened;
    return Handle(new Resource(opened), opened);
}

// `id` has just been read from a block, so the resource beside it was reachable until now.
uint expectOpen(uint id)
{
    finalizedEarly += isFinalized[id];
    return 1;
}

// Each level of a measured recursion calls this once.
bool atBottom(uint depth)
{
    const frame = cast(size_t) llvm_frameaddress(0);
    if (depth == measuredLevels + 1)
        upperFrame = frame;
    if (depth == 1)
        stackBytes = upperFrame - frame;
    return volatileLoad(&depth) == 0;
}

void scrubStack()
{
    ulong[2048] junk = void;
    foreach (ref word; junk)
        volatileStore(&word, 0xA5A5_A5A5_A5A5_A5A5);
}

private void measureHeap()
{
    const before = GC.stats;
    if (before.usedSize + before.freeSize > heapBytes)
        heapBytes = before.usedSize + before.freeSize;
    GC.collect();
    const live = GC.stats.usedSize;
    if (live > liveBytes)
        liveBytes = live;
}

// Collects with no dead frame in the collector's view.
pragma(inline, true) void sweep()
{
    scrubStack();
    measureHeap();
}

// Collects, then overwrites blocks that the collector considers free.
void collect()
{
    __gshared void* last;
    sweep();
    for (size_t size = 16; size <= 65_536; size += size < 128 ? 16 : size)
        foreach (i; 0 .. size <= 128 ? 256 : 4)
            last = memset(GC.malloc(size, GC.BlkAttr.NO_SCAN), 0x5A, size);
    last = null;
    // Or the padding of a later frame would hold one of these blocks, at each level of a recursion.
    scrubStack();
}

void report(uint checksum)
{
    printf("checksum=%u finalized=%u live=%zu heap=%zu allocated=%llu stack=%zu\n", checksum, finalizedEarly,
        liveBytes, heapBytes, GC.allocatedInCurrentThread, stackBytes);
}
