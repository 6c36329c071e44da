/// What the traps share. A trap calls `expect` for each fact and returns `verdict()` from `main`.
module harness;

import core.memory : GC;
import core.stdc.stdio : printf;
import core.stdc.string : memset;
import core.volatile : volatileStore;

private __gshared int expectations, failures;

pragma(inline, false) void expect(const(char)* what, long got, long want)
{
    ++expectations;
    if (got == want)
        return;
    printf("%s: got %lld, want %lld\n", what, got, want);
    ++failures;
}

/// Prints `ok` and returns 0 if something was expected and all of it held.
int verdict()
{
    if (expectations == 0)
        printf("nothing was checked\n");
    if (expectations == 0 || failures != 0)
        return 1;
    printf("ok\n");
    return 0;
}

/// Collects, then overwrites whatever the collector considers free.
pragma(inline, false) void recycleHeap()
{
    __gshared void*[8192] held;
    held[] = null;
    scrubStack();
    GC.collect();
    size_t next;
    for (size_t size = 16; size <= 8192; size += size < 256 ? 16 : size / 2)
        foreach (i; 0 .. size <= 64 ? 1024 : 64)
            held[next++] = memset(GC.malloc(size), 0x5A, size);
}

/// Overwrites the dead frames below the caller.
pragma(inline, false) void scrubStack()
{
    ulong[16384] junk = void;
    foreach (ref word; junk)
        volatileStore(&word, 0xA5A5_A5A5_A5A5_A5A5);
}

enum page = 4096;

/// A page between two that may not be touched.
char[] fenced()()
{
    import core.sys.posix.sys.mman;

    auto all = cast(char*) mmap(null, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    mprotect(all + page, page, PROT_READ | PROT_WRITE);
    return all[page .. 2 * page];
}
