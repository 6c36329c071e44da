/// Samples the call stacks of allocations, under any collector.
///
/// Each byte has the same chance of being picked, and a sample is weighted by the inverse of its chance, as in
/// tcmalloc. The chance falls as the program allocates faster, so that unwinding takes a fixed share of the run.
module drtopt_probe.allocations;

import core.gc.gcinterface : GC;
import core.lifetime : emplace;
import core.stdc.math : expm1, fmax, fmin, log;
import core.stdc.string : strlen;
import core.sys.linux.elf : PT_LOAD;
import core.sys.linux.link : dl_iterate_phdr, dl_phdr_info;
import core.time : MonoTime;
import drtopt_probe.record;

static if (__VERSION__ >= 2107)
    import core.attribute : standalone;
else
    private enum standalone;

/// Whether this thread is taking a sample, which is not the program's own time.
bool isSampling;

private:

enum deepestStack = 128;
/// The first allocations are all recorded, so that a small program's figures are exact.
enum exactSamples = 256;
enum shareOfRunTime = 0.025;
/// Bounds on the samples that are taken while the bytes grow by a factor of e.
enum fewestSamples = 64, mostSamples = 8192;
/// A sample that seems to take longer was interrupted.
enum longestSampleSeconds = 200e-6;

// Threads race on these, which only changes how often they sample.
__gshared double totalBytes = 0, ticksSpent = 0;
__gshared ulong samples, objectsLoaded;
__gshared long startTicks;

/// The mean distance between samples, in bytes, with which `bytesLeft` was drawn.
double interval = 0;
long bytesLeft;
ulong randomState = 0x9E37_79B9_7F4A_7C15;
/// Not on the stack, since a fiber's is small.
ulong[2 + deepestStack] entry;
size_t entryLength;

extern (C) nothrow @nogc
{
    int _Unwind_Backtrace(int function(void*, void*) nothrow @nogc, void*);
    size_t _Unwind_GetIP(void*);
    void gc_init();
    GC gc_getProxy();
    void gc_setProxy(GC);
    pragma(LDC_extern_weak) bool drtopt_gc1_set_sampler(size_t function(size_t, size_t) nothrow @nogc);

    int drtopt_probe_frame(void* context, void*)
    {
        entry[entryLength++] = _Unwind_GetIP(context);
        enum goOn = 0, endOfStack = 5;
        return entryLength < entry.length ? goOn : endOfStack;
    }

    int drtopt_probe_object(dl_phdr_info* object, size_t, void* loaded)
    {
        *cast(ulong*) loaded = object.dlpi_adds;
        if (object.dlpi_adds == objectsLoaded)
            return 1;
        __gshared ulong[3 + 4096] words;
        words[0] = object.dlpi_addr, words[1] = ulong.max, words[2] = 0;
        foreach (segment; object.dlpi_phdr[0 .. object.dlpi_phnum])
            if (segment.p_type == PT_LOAD)
            {
                if (words[1] == ulong.max)
                    words[1] = object.dlpi_addr + segment.p_vaddr;
                words[2] = object.dlpi_addr + segment.p_vaddr + segment.p_memsz;
            }
        const path = object.dlpi_name[0 .. strlen(object.dlpi_name)];
        foreach (index, character; path)
            words[3 + index] = character;
        append(Kind.object, words[0 .. 3 + path.length]);
        return 0;
    }

    /// drtopt's collector asks how many blocks of a run it may hand out unseen. They all count for this caller.
    size_t drtopt_probe_run(size_t blockBytes, size_t blocks)
    {
        // Runs of one length could keep in step with a loop, and always start at the same site.
        const perInterval = interval / blockBytes;
        const drawn = 1 + cast(size_t)(uniform() * (perInterval < 4 * blocks ? perInterval : 4 * blocks));
        const granted = drawn < blocks ? drawn : blocks;
        if (isPicked(granted * blockBytes))
            sample(granted * blockBytes, granted * blockBytes, granted);
        return granted;
    }
}

/// Between 0 and 1, from xorshift64.
double uniform() nothrow @nogc
{
    randomState ^= randomState << 13;
    randomState ^= randomState >> 7;
    randomState ^= randomState << 17;
    return ((randomState >> 12) + 0.5) / (1UL << 52);
}

void noteObjects() nothrow @nogc
{
    ulong loaded;
    dl_iterate_phdr(&drtopt_probe_object, &loaded);
    objectsLoaded = loaded;
}

bool isPicked(size_t bytes) nothrow @nogc
{
    return (bytesLeft -= bytes) < 0;
}

/// `offered` is what `isPicked` was given, and `bytes` what the collector really took.
pragma(inline, false) void sample(size_t offered, size_t bytes, size_t calls) nothrow @nogc
{
    isSampling = true;
    const before = MonoTime.currTime.ticks;
    const weight = interval ? -1 / expm1(-(offered / interval)) : 1;
    (cast(double[]) entry[0 .. 2])[0] = bytes * weight;
    (cast(double[]) entry[0 .. 2])[1] = calls * weight;
    entryLength = 2;
    _Unwind_Backtrace(&drtopt_probe_frame, null);
    append(Kind.allocation, entry[0 .. entryLength]);
    noteObjects();
    noteCollections();

    const after = MonoTime.currTime.ticks;
    totalBytes += bytes * weight;
    ticksSpent += fmin(after - before, longestSampleSeconds * MonoTime.ticksPerSecond);
    if (++samples >= exactSamples)
    {
        const affordable = shareOfRunTime * (after - startTicks) / (ticksSpent / samples);
        interval = totalBytes / fmin(fmax(affordable, fewestSamples), mostSamples);
    }
    // Threads must not all draw the same numbers.
    randomState ^= cast(size_t) &randomState;
    bytesLeft = cast(long)(-log(uniform()) * interval);
    isSampling = false;
}

/// Stands in front of a collector that has no sampler of its own.
final class Tap : GC
{
    GC inner;
    /// `gc_setProxy` copies the roots, which `inner` has already.
    bool isInstalled;

    ~this() { destroy(inner); }

    // The interface differs between versions of druntime.
    static foreach (name; __traits(allMembers, GC))
        mixin(() {
            string attributes;
            foreach (attribute; __traits(getFunctionAttributes, __traits(getMember, GC, name)))
                attributes ~= attribute == "@safe" ? " @trusted" : " " ~ attribute;
            return `Result!"` ~ name ~ `" ` ~ name ~ `(Parameters!"` ~ name ~ `" arguments)` ~ attributes
                ~ `{ return forward!"` ~ name ~ `"(arguments); }`;
        }());

    pragma(inline, true) Result!name forward(string name)(Parameters!name arguments)
    {
        static if (name == "addRoot" || name == "addRange")
            if (!isInstalled)
                return;
        // An array of a page or more may grow in place, when its end nears the end of a page.
        static if (name == "expandArrayUsed")
            if (arguments[0].length / 4096 != (arguments[1] + 64) / 4096)
                return grow!name(arguments[0].ptr, arguments);

        static if (name == "malloc" || name == "calloc" || name == "qalloc")
        {
            auto block = __traits(getMember, inner, name)(arguments);
            if (isPicked(arguments[0]) && arguments[0])
                sample(arguments[0], sizeOfBlock(block), 1);
            return block;
        }
        else static if (name == "realloc")
        {
            auto block = inner.realloc(arguments);
            if (block && block != arguments[0] && isPicked(arguments[1]))
                sample(arguments[1], sizeOfBlock(block), 1);
            return block;
        }
        else static if (name == "extend")
            return grow!name(arguments[0], arguments);
        else static if (name == "reserveArrayCapacity")
            return arguments[1] >= 4096 - 64 ? grow!name(arguments[0].ptr, arguments)
                : __traits(getMember, inner, name)(arguments);
        else
            return __traits(getMember, inner, name)(arguments);
    }

    pragma(inline, false) Result!name grow(string name)(void* block, Parameters!name arguments)
    {
        const before = sizeOfBlock(block);
        auto result = __traits(getMember, inner, name)(arguments);
        const after = sizeOfBlock(block);
        if (after > before && isPicked(after - before))
            sample(after - before, after - before, 1);
        return result;
    }

    size_t sizeOfBlock(Block)(Block block)
    {
        static if (is(Block == void*))
            return inner.query(block).size;
        else
            return sizeOfBlock(block.base);
    }
}

template Result(string name)
{
    static if (is(typeof(&__traits(getMember, GC.init, name)) Method == delegate) && is(Method Type == return))
        alias Result = Type;
}

template Parameters(string name)
{
    static if (is(typeof(&__traits(getMember, GC.init, name)) Method == delegate) && is(Method Types == function))
        alias Parameters = Types;
}

/// Runs before the program's own module constructors, which may allocate.
@standalone @system shared static this()
{
    if (!header)
        return;
    startTicks = MonoTime.currTime.ticks;
    noteObjects();
    gc_init();
    if (&drtopt_gc1_set_sampler && drtopt_gc1_set_sampler(&drtopt_probe_run))
        return;
    align(16) __gshared ubyte[__traits(classInstanceSize, Tap)] memory;
    auto tap = emplace!Tap(memory[]);
    tap.inner = gc_getProxy();
    gc_setProxy(tap);
    tap.isInstalled = true;
}
