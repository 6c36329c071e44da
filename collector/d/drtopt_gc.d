/**
 * Joins drtopt's collector, drtopt-gc.o, to druntime. Link both into an executable, and it becomes the default.
 *
 * The program's own compiler compiles this file, so a druntime with another interface gives a compile error.
 * With `-d-version=DrtoptCheck`, the default is the variant that poisons what it frees.
 */
module drtopt_gc;

pragma(LDC_no_moduleinfo);

import core.exception : onInvalidMemoryOperationError, onOutOfMemoryError;
import core.gc.config : config;
import core.gc.gcinterface;
import core.gc.registry : createGCInstance, registerGCFactory;
import core.stdc.stdio : printf;
import core.thread : Thread, ThreadBase, thread_resumeAll, thread_scanAll, thread_suspendAll;
import core.time : nsecs;
static import core.memory;

private:

// The first of the constructors, so that a choice in one of the program's own has the last word.
pragma(LDC_global_crt_ctor, 101) extern (C) void drtopt_gc1_register()
{
    registerGCFactory("drtopt", () => start(false, false));
    registerGCFactory("drtopt-check", () => start(true, false));
    registerGCFactory("drtopt-stress", () => start(true, true));
    // druntime reads `rt_options` and `--DRT-gcopt` later.
    if (config.gc == "conservative")
    {
        version (DrtoptCheck)
            config.gc = "drtopt-check";
        else
            config.gc = "drtopt";
    }
}

GC start(bool poison, bool stress)
{
    static immutable host = Host(&knowsThisThread, &thread_suspendAll, &thread_resumeAll, &scanThreads, &finalize,
        &hasFinalizerIn);
    __gshared collector = new Collector;

    const settings = Settings(config.minPoolSize, config.maxPoolSize, config.incPoolSize, config.heapSizeFactor,
        config.parallel, poison, stress);
    if (config.fork || !drtopt_gc1_start(host, settings))
        return createGCInstance(config.gc = "conservative");
    if (config.initReserve)
        collector.reserve(config.initReserve);
    if (config.disable)
        collector.disable();
    return collector;
}

final class Collector : GC
{
    ~this()
    {
        if (!config.profile)
            return;
        with (*drtopt_gc1_profile())
        {
            enum ms = 1_000_000;
            printf("\tNumber of collections:  %llu\n\tTotal GC prep time:  0 milliseconds\n", collections);
            printf("\tTotal mark time:  %llu milliseconds\n", totalPause / ms);
            printf("\tTotal sweep time:  %llu milliseconds\n", (total - totalPause) / ms);
            printf("\tMax Pause Time:  %llu milliseconds\n", longestPause / ms);
            printf("\tGrand total GC time:  %llu milliseconds\n", total / ms);
            printf("GC summary:%5llu MB,%5llu GC%5llu ms, Pauses%5llu ms <%5llu ms\n", largestHeap >> 20, collections,
                total / ms, totalPause / ms, longestPause / ms);
        }
    }

nothrow:

    void* malloc(size_t size, uint attrs, const TypeInfo type)
    {
        return checked(drtopt_gc1_malloc(size, withStructFinal(attrs, type), type));
    }

    void* calloc(size_t size, uint attrs, const TypeInfo type)
    {
        return checked(drtopt_gc1_calloc(size, withStructFinal(attrs, type), type));
    }

    BlkInfo qalloc(size_t size, uint attrs, const scope TypeInfo)
    {
        if (size == 0)
            return BlkInfo.init;
        auto block = drtopt_gc1_qalloc(size, attrs);
        return BlkInfo(checked(block.ptr), block.length, attrs);
    }

    void* realloc(void* block, size_t size, uint attrs, const TypeInfo)
    {
        if (attrs & (BlkAttr.APPENDABLE | BlkAttr.FINALIZE))
            onInvalidMemoryOperationError();
        return checked(drtopt_gc1_realloc(block, size, attrs));
    }

    size_t extend(void* block, size_t least, size_t most, const TypeInfo) => drtopt_gc1_extend(block, least, most);
    void free(void* block) @nogc => drtopt_gc1_free(block);

    BlkInfo query(void* address) => drtopt_gc1_query(address);
    void* addrOf(void* address) @nogc => drtopt_gc1_query(address).base;
    size_t sizeOf(void* block) @nogc => startingAt(block).size;
    uint getAttr(void* block) => startingAt(block).attr;
    uint setAttr(void* block, uint attrs) => changeAttrs(block, attrs, 0);
    uint clrAttr(void* block, uint attrs) => changeAttrs(block, 0, attrs);

    void[] getArrayUsed(void* address, bool) => drtopt_gc1_array_used(address);
    bool expandArrayUsed(void[] slice, size_t used, bool atomic) @trusted => drtopt_gc1_array_expand(slice, used, atomic);
    bool shrinkArrayUsed(void[] slice, size_t used, bool atomic) => drtopt_gc1_array_shrink(slice, used, atomic);
    size_t reserveArrayCapacity(void[] slice, size_t size, bool) @trusted => drtopt_gc1_array_reserve(slice, size);

    void enable() { checked(drtopt_gc1_set_enabled(true)); }
    void disable() { checked(drtopt_gc1_set_enabled(false)); }
    void collect() { checked(drtopt_gc1_collect()); }
    void minimize() { checked(drtopt_gc1_minimize()); }
    size_t reserve(size_t size) => cast(size_t) checked(drtopt_gc1_reserve(size));
    void runFinalizers(const scope void[] code) { checked(drtopt_gc1_run_finalizers(code)); }
    bool inFinalizer() @nogc @trusted => drtopt_gc1_in_finalizer();

    void addRoot(void* root) @nogc { if (root) checked(drtopt_gc1_add_root(false, root, root)); }
    void removeRoot(void* root) @nogc => drtopt_gc1_remove_root(false, root);
    void removeRange(void* start) @nogc => drtopt_gc1_remove_root(true, start);
    @property RootIterator rootIter() @nogc => &each!Root;
    @property RangeIterator rangeIter() @nogc => &each!Range;

    void addRange(void* start, size_t size, const TypeInfo) @nogc
    {
        if (start && size)
            checked(drtopt_gc1_add_root(true, start, start + size));
    }

    int each(T)(scope int delegate(ref T) nothrow visit)
    {
        static extern (C) int forward(void* context, void* start, void* end)
        {
            static if (is(T == Range))
                auto item = Range(start, end);
            else
                auto item = Root(start);
            return (*cast(typeof(visit)*) context)(item);
        }
        return drtopt_gc1_each_root(is(T == Range), &forward, &visit);
    }

    ulong allocatedInCurrentThread() => drtopt_gc1_allocated_in_thread();

    core.memory.GC.Stats stats() @nogc @trusted
    {
        typeof(return) stats = {allocatedInCurrentThread: drtopt_gc1_allocated_in_thread()};
        checked(drtopt_gc1_sizes(stats.usedSize, stats.freeSize));
        return stats;
    }

    core.memory.GC.ProfileStats profileStats() @nogc @trusted
    {
        with (*drtopt_gc1_profile())
            return typeof(return)(collections, total.nsecs, totalPause.nsecs, longestPause.nsecs, longest.nsecs);
    }

    // The collector meets a thread when it first allocates, and has its own hook for the thread's end.
    void initThread(ThreadBase) @nogc {}
    void cleanupThread(ThreadBase) @nogc {}
}

// Not `nothrow`, so that the compiler keeps the handler for its errors.
extern (C) void rt_finalizeFromGC(void* start, size_t size, uint attrs, const TypeInfo type);

nothrow:

/// `STRUCTFINAL` says that the block holds the `TypeInfo` of a struct to finalise.
uint withStructFinal(uint attrs, const TypeInfo type)
{
    if (attrs & BlkAttr.FINALIZE && type && typeid(type) is typeid(TypeInfo_Struct))
        return attrs | BlkAttr.STRUCTFINAL;
    return attrs & ~BlkAttr.STRUCTFINAL;
}

BlkInfo startingAt(void* address) @nogc
{
    auto block = drtopt_gc1_query(address);
    return block.base is address ? block : BlkInfo.init;
}

uint changeAttrs(void* block, uint set, uint clear)
{
    uint before;
    if (block)
        checked(drtopt_gc1_change_attrs(block, set, clear, before));
    return before;
}

enum Failure : size_t { outOfMemory = 1, inFinalizer, finalizerThrew }

/// What a finaliser threw. It may not unwind through the collector, which has locks to release.
Throwable thrownByFinalizer;

/// Throws if the collector returned a `Failure`.
void* checked(void* result) @nogc
{
    if (cast(size_t) result - Failure.min <= Failure.max - Failure.min)
        raise(cast(Failure) cast(size_t) result);
    return result;
}

pragma(inline, false) noreturn raise(Failure failure) @nogc
{
    if (failure == Failure.outOfMemory)
        onOutOfMemoryError();
    if (failure == Failure.inFinalizer)
        onInvalidMemoryOperationError();
    // druntime has wrapped any `Exception` in a `FinalizeError`.
    auto error = cast(Error) cast(void*) thrownByFinalizer;
    thrownByFinalizer = null;
    throw error;
}

extern (C):

pragma(mangle, "drtopt_gc1_host_knowsThisThread")
bool knowsThisThread() => Thread.getThis() !is null;

alias Visit = void function(void* context, void* start, void* end);

pragma(mangle, "drtopt_gc1_host_scanThreads")
void scanThreads(Visit visit, void* context)
{
    thread_scanAll((start, end) => visit(context, start, end));
}

pragma(mangle, "drtopt_gc1_host_finalize")
bool finalize(void* start, size_t size, uint attrs, const TypeInfo type)
{
    try
        rt_finalizeFromGC(start, size, attrs, type);
    catch (Throwable thrown)
    {
        thrownByFinalizer = thrown;
        return false;
    }
    return true;
}

pragma(mangle, "drtopt_gc1_host_hasFinalizerIn")
bool hasFinalizerIn(void* start, size_t size, const TypeInfo type, void* code, size_t length)
{
    return rt_hasFinalizerInSegment(start, size, type, code[0 .. length]) != 0;
}

int rt_hasFinalizerInSegment(void* start, size_t size, const TypeInfo type, const scope void[] code);

// The rest mirrors collector/src/exports.rs.

struct Host
{
    typeof(&knowsThisThread) knowsThisThread_;
    typeof(&thread_suspendAll) suspendThreads, resumeThreads;
    typeof(&scanThreads) scanThreads_;
    typeof(&finalize) finalize_;
    typeof(&hasFinalizerIn) hasFinalizerIn_;
}

struct Settings
{
    size_t minPoolSize, maxPoolSize, incPoolSize;
    float heapSizeFactor;
    uint helperThreads;
    bool poison, stress;
}

struct Profile
{
    ulong collections, total, totalPause, longest, longestPause, largestHeap;
}

alias VisitRoot = int function(void* context, void* start, void* end);

@nogc:

bool drtopt_gc1_start(ref immutable Host, ref const Settings);
void* drtopt_gc1_malloc(size_t size, uint attrs, const TypeInfo);
void* drtopt_gc1_calloc(size_t size, uint attrs, const TypeInfo);
void[] drtopt_gc1_qalloc(size_t size, uint attrs);
void* drtopt_gc1_realloc(void* block, size_t size, uint attrs);
size_t drtopt_gc1_extend(void* block, size_t least, size_t most);
void drtopt_gc1_free(void* block);
BlkInfo drtopt_gc1_query(void* address);
void* drtopt_gc1_change_attrs(void* block, uint set, uint clear, ref uint before);
void[] drtopt_gc1_array_used(void* address);
bool drtopt_gc1_array_expand(void[] slice, size_t newLength, bool atomic);
bool drtopt_gc1_array_shrink(void[] slice, size_t oldLength, bool atomic);
size_t drtopt_gc1_array_reserve(void[] slice, size_t request);
void* drtopt_gc1_set_enabled(bool enabled);
void* drtopt_gc1_collect();
void* drtopt_gc1_minimize();
void* drtopt_gc1_reserve(size_t size);
void* drtopt_gc1_run_finalizers(const scope void[] code);
bool drtopt_gc1_in_finalizer();
void* drtopt_gc1_sizes(ref size_t used, ref size_t free);
size_t drtopt_gc1_allocated_in_thread();
const(Profile)* drtopt_gc1_profile();
void* drtopt_gc1_add_root(bool isRange, void* start, void* end);
void drtopt_gc1_remove_root(bool isRange, void* start);
int drtopt_gc1_each_root(bool ranges, VisitRoot visit, void* context);
