// An inline append answers as `gc_expandArrayUsed` does, for every slice of every small array.
//
// DEFINE: %{build} = env DRTOPT='collector;verify-each' %ldc -O3 --plugin=%plugin %s
// RUN: %{build} --output-ll -of=%t.ll
// RUN: FileCheck %s --input-file=%t.ll
// RUN: %{build} -c -of=%t.o
// RUN: %ldc %t.o %collector -of=%t
// RUN: %t | FileCheck %s --check-prefix=OK
// RUN: %t --DRT-gcopt=gc:conservative | FileCheck %s --check-prefix=OK
// RUN: %ldc %t.o -of=%t.absent
// RUN: %t.absent | FileCheck %s --check-prefix=OK
// OK: ok
//
// RUN: env DRTOPT='collector;no-inline-append' %ldc -O3 --plugin=%plugin %s --output-ll -of=%t.ll && not grep drtopt_gc1_array_expand %t.ll
import core.memory : GC;
import core.stdc.stdio : puts;

extern (C) nothrow
{
    bool gc_expandArrayUsed(void[], size_t, bool atomic);
    bool gc_shrinkArrayUsed(void[], size_t, bool atomic);
    void[] gc_getArrayUsed(void*, bool atomic);
}

extern (C) pragma(inline, false)
{
    // CHECK-LABEL: define {{.*}}@inline(
    // CHECK: drtopt_gc1_bounds+16
    // CHECK-DAG: @drtopt_gc1_array_expand(
    // CHECK-DAG: @gc_expandArrayUsed(
    size_t inline(void[][] slices, size_t length, bool atomic)
    {
        size_t expanded;
        foreach (slice; slices)
            expanded += gc_expandArrayUsed(slice, length, atomic);
        return expanded;
    }

    // CHECK-LABEL: define {{.*}}@called(
    // CHECK-NOT: drtopt_gc1
    bool called(void[] slice, size_t length) => gc_expandArrayUsed(slice, length, false);

    void alwaysAtomic(void[][] slices)
    {
        foreach (slice; slices)
            gc_expandArrayUsed(slice, 1, true);
    }

    // CHECK-LABEL: define {{.*}}@append(
    void append(ref int[] array, int value) { array ~= value; }
    // CHECK-LABEL: define {{.*}}_d_arrayappendcTX_HTAiTi
    // CHECK: drtopt_gc1_bounds
}

/// Tries both ways on the same array, and leaves it as it was.
void compare(void[] slice, size_t length)
{
    size_t[2] attempt(bool delegate() expand)
    {
        const before = gc_getArrayUsed(slice.ptr, true), expanded = expand(), after = gc_getArrayUsed(slice.ptr, true);
        assert(!expanded || gc_shrinkArrayUsed(cast(void[]) before, after.length, true));
        return [expanded, after.length];
    }
    const expected = attempt(() => called(slice, length));
    foreach (atomic; [false, true])
        assert(attempt(() => inline((&slice)[0 .. 1], length, atomic) == 1) == expected);
}

void compareAll(void[] array)
{
    foreach (from; [0, array.length / 2, array.length - 1, array.length])
        foreach (to; [from, (from + array.length) / 2, array.length])
            foreach (more; [-1, 0, 1, 2, 7, 8, 15, 16, 17, 256])
                if (to - from + more < 1 << 20)
                    compare(array[from .. to], to - from + more);
}

struct Destroyed { ubyte value; ~this() {} }

void main()
{
    foreach (length; 1 .. 400)
    {
        compareAll(new ubyte[length]);
        compareAll(new Destroyed[length]);
        compareAll(GC.malloc(length + 1)[0 .. length]);
    }
    compareAll(new ubyte[3000]);
    ubyte[40] onStack;
    compareAll(onStack);
    compare(null, 1);
    compare(new ubyte[5], size_t.max);

    // One block of a page may have attributes of its own, or be free.
    auto freed = new void*[1];
    auto plain = new void*[1];
    GC.clrAttr(plain.ptr, GC.BlkAttr.APPENDABLE);
    assert(inline([plain], 9, false) == 0);
    GC.free(freed.ptr);
    assert(inline([freed], 9, false) == 0);

    int[] trunk;
    foreach (value; 0 .. 3000)
    {
        auto branch = trunk;
        append(trunk, value);
        append(branch, -1);
        assert(trunk[value] == value && branch[value] == -1);
    }
    puts("ok");
}
