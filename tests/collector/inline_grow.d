// An array or an Appender that moves inline gets the block that the runtime would give it.
//
// RUN: %ldc -O0 %s -of=%t.oracle && %t.oracle > %t.want
// DEFINE: %{build} = env DRTOPT='collector;verify-each' %ldc -O3 --plugin=%plugin %s
// RUN: %{build} -c -of=%t.o
// DEFINE: %{wrap} = -L--wrap=gc_malloc -L--wrap=gc_qalloc -L--wrap=gc_extend -L--wrap=gc_shrinkArrayUsed
// RUN: %ldc -betterC -d-version=Counter -c %s -of=%t.counter.o
// RUN: %ldc %t.o %t.counter.o %collector %{wrap} -of=%t
// RUN: %t 2> %t.calls | diff - %t.want && FileCheck %s --check-prefix=INLINE < %t.calls
// RUN: %t --DRT-gcopt=gc:drtopt-stress | diff - %t.want
// RUN: %t --DRT-gcopt=gc:conservative 2> %t.calls | diff - %t.want && FileCheck %s --check-prefix=CALLED < %t.calls
// INLINE: {{^[0-9]{1,4} calls}}
// CALLED: {{^[0-9]{5,} calls}}
//
// RUN: %ldc %t.o -of=%t.absent && %t.absent | diff - %t.want
// RUN: env DRTOPT='collector;no-inline-grow' %ldc -O3 --plugin=%plugin %s -c -of=%t.o
// RUN: %ldc %t.o %t.counter.o %collector %{wrap} -of=%t && %t 2>&1 > %t.out | FileCheck %s --check-prefix=CALLED
import core.memory : GC;
import core.stdc.stdio : fprintf, printf, stderr;

version (Counter)
{
    extern (C) __gshared size_t calls;

    static foreach (name; ["gc_malloc", "gc_qalloc", "gc_extend", "gc_shrinkArrayUsed"])
        mixin("extern (C) size_t __real_", name, "(size_t, size_t, size_t, size_t);",
            "extern (C) size_t __wrap_", name, "(size_t a, size_t b, size_t c, size_t d)",
            "{ calls++; return __real_", name, "(a, b, c, d); }");

    pragma(crt_destructor) extern (C) void report() { fprintf(stderr, "%zu calls\n", calls); }
}
else:

import std.array : Appender;

struct Destroyed { ubyte value; ~this() {} }

__gshared void[] kept;
__gshared ulong hash;

pragma(inline, false) void note(void[] array, size_t capacity)
{
    const block = GC.query(array.ptr);
    foreach (value; [capacity, block.size, block.attr])
        hash = hash * 31 + value;
    foreach (value; cast(ubyte[]) array)
        hash = hash * 31 + value;
    kept = array;
}

void grow(T)(size_t step, uint attributes)
{
    T[] array = attributes ? (cast(T*) GC.calloc(T.sizeof, attributes))[0 .. 1] : null;
    Appender!(T[]) sink;
    auto more = new T[step];
    foreach (i, ref one; cast(ubyte[]) more)
        one = cast(ubyte)(i % 2);
    // Beyond a page, whether a block can be extended depends on its neighbour.
    while ((array.length + step) * T.sizeof <= 1100)
    {
        array ~= more;
        note(array, array.capacity);
        sink.put(more);
        note(sink[], sink.capacity);
    }
    printf("%llx\n", hash);
}

void main()
{
    foreach (step; 1 .. 300)
    {
        grow!ubyte(step, 0);
        grow!(void*)(step, 0);
        grow!Destroyed(step, 0);
        // The new block has the old one's attributes, not those of its type.
        grow!ubyte(step, GC.BlkAttr.NO_MOVE);
        grow!(void*)(step, GC.BlkAttr.NO_SCAN);
    }
}
