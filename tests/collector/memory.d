// The heap grows when it must, and gives memory back.
//
// RUN: %ldc -O1 %s %S/Inputs/probe.d %collector -of=%t
// RUN: %t | FileCheck %s
// RUN: sh -c 'ulimit -v 300000 && %t exhaust' | FileCheck %s
// CHECK: ok
import core.atomic : atomicLoad, atomicOp;
import core.exception : OutOfMemoryError;
import core.memory : GC;
import core.stdc.stdio;
import core.stdc.stdlib : free, malloc;
import core.thread : Thread, ThreadGroup;
import probe;

enum MB = 1 << 20;

size_t resident()
{
    auto file = fopen("/proc/self/statm", "r");
    scope (exit)
        fclose(file);
    size_t pages;
    fscanf(file, "%*zu %zu", &pages);
    return pages * 4096;
}

size_t heapSize() => GC.stats.usedSize + GC.stats.freeSize;

/// Static, so that no stale pointer can hold more than one block.
__gshared void*[300_000] blocks;

/// Returns how many bytes it got before memory ran out.
size_t fill(size_t size, size_t total)
{
    foreach (index, ref block; blocks[0 .. total / size])
    {
        try
            block = GC.calloc(size);
        catch (OutOfMemoryError)
            return index * size;
    }
    return total;
}

void exhaust()
{
    foreach (size; [2048, MB, 1024])
    {
        const got = fill(size, 290 * MB);
        assert(200 * MB < got && got < 290 * MB);
        blocks[] = null;
    }
    collect();
    GC.minimize();
    // The heap keeps no address space from `malloc`.
    blocks[0] = malloc(100 * MB);
    assert(blocks[0] || heapSize > 100 * MB);
    free(blocks[0]);
    GC.disable();
    assert(fill(MB, 150 * MB) == 150 * MB);
    blocks[] = null;
    // Though disabled, it collects before it gives up.
    assert(fill(MB, 150 * MB) == 150 * MB);
}

void absurdSizes()
{
    int refused;
    foreach (size; [size_t(1) << 46, size_t.max / 2, size_t.max - 4096])
    {
        try
            blocks[0] = GC.malloc(size);
        catch (OutOfMemoryError)
            refused++;
        assert(GC.reserve(size) == 0 && GC.extend(GC.malloc(5000), size, size) == 0);
    }
    assert(refused == 3 && GC.malloc(0) is null && GC.malloc(size_t.max, GC.BlkAttr.APPENDABLE) is null);
}

void memoryGoesBack()
{
    foreach (size; [512, 100_000])
        foreach (byItself; [false, true])
        {
            fill(size, 100 * MB);
            assert(resident > 100 * MB);
            blocks[] = null;
            foreach (_; 0 .. byItself ? 40 : 1)
                collect();
            if (!byItself)
                GC.minimize();
            assert(resident < 40 * MB);
        }
}

/// A block that one thread frees is soon another's, even with no collection.
void freedBlocksAreReused()
{
    GC.disable();
    const before = heapSize;
    foreach (round; 0 .. 50)
    {
        new Thread({ fill(round % 2 ? 100 : 10_000, MB); }).start().join();
        foreach (ref block; blocks[0 .. MB / 100])
        {
            GC.free(block);
            block = null;
        }
    }
    assert(heapSize <= before + 8 * MB);
    GC.enable();
}

/// Blocks that are freed bring no collection nearer, however far they are above the limit.
void freeingNeedsNoCollections()
{
    blocks[0] = GC.malloc(10_000);
    const before = GC.profileStats.numCollections;
    foreach (_; 0 .. 100)
        GC.free(blocks[1] = GC.malloc(30 * MB, GC.BlkAttr.NO_SCAN));
    assert(GC.profileStats.numCollections <= before + 1);
}

/// `length` asks for no spare room, so only extending in place keeps this loop linear.
void arraysGrowInPlace()
{
    ubyte[] array;
    size_t copied;
    foreach (index; 0 .. 10_000)
    {
        const before = array.ptr;
        array.length += 4000;
        copied += array.ptr is before ? 0 : array.length;
        blocks[index] = GC.malloc(2000);
    }
    assert(copied < 10 * array.length);
    blocks[] = null;
}

/// Each element of a shared array goes to one thread.
void sharedAppendsAreAtomic()
{
    foreach (capacity; [60, 500, 200_000])
    {
        shared(int)[] array = new shared int[1];
        array.reserve(capacity);
        shared size_t claimed = 1;
        auto group = new ThreadGroup;
        foreach (_; 0 .. 4)
            group.create({
                void[] used;
                while ((used = gc_getArrayUsed(cast(void*) array.ptr, true)).length < capacity * int.sizeof)
                    claimed.atomicOp!"+="(gc_expandArrayUsed(used, used.length + int.sizeof, true));
            });
        group.joinAll();
        assert(claimed.atomicLoad == capacity);
    }
}

extern (C) void[] gc_getArrayUsed(void*, bool atomic);
extern (C) bool gc_expandArrayUsed(void[], size_t, bool atomic);

void main(string[] args)
{
    assert(collectorName == "drtopt_gc.Collector");
    if (args.length > 1)
        exhaust();
    else
    {
        absurdSizes();
        freedBlocksAreReused();
        memoryGoesBack();
        freeingNeedsNoCollections();
        arraysGrowInPlace();
        sharedAppendsAreAtomic();
    }
    puts("ok");
}
