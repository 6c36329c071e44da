/// What the collector's tests share.
module probe;

import core.memory : GC;
import core.volatile : volatileStore;

extern (C) Object gc_getProxy() nothrow @nogc;

/// The class of the collector in use.
string collectorName()
{
    GC.disable();
    GC.enable();
    // `gc_getProxy` returns an interface.
    auto reference = cast(void*) gc_getProxy();
    return typeid(cast(Object)(reference - (**cast(Interface***) reference).offset)).name;
}

/// Collects, with no stale pointers in the stack below the caller.
pragma(inline, false) void collect()
{
    pragma(inline, false) static void wipe()
    {
        ulong[1024] words = void;
        foreach (ref word; words)
            volatileStore(&word, 0);
    }
    wipe();
    GC.collect();
}

struct Random
{
    ulong state;

    size_t below(size_t limit) nothrow @nogc
    {
        ulong mixed = state += 0x9e3779b97f4a7c15;
        mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
        mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
        return (mixed ^ mixed >> 31) % limit;
    }
}

ulong argument(string text)
{
    import core.stdc.stdlib : strtoull;

    return strtoull((text ~ '\0').ptr, null, 10);
}
