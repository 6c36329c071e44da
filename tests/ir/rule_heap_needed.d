// Each rewrite fires in its control, and not in the function beside it, which depends on more than values.
// RUN: rm -f %t.log
// RUN: env DRTOPT=log=%t.log %ldc -O3 -release --plugin=%plugin -c %s -of=%t.o
// RUN: grep -P '\t(append-concat|append-reserve|unused|fixed|early-free)\t.*\t[a-z_]+$' %t.log | cut -f3,5 | sort -u \
// RUN:   | FileCheck %s \
// RUN:     --implicit-check-not='{{concat.static_arrays|reserve.is_reset|makes_resources|failure_is_caught}}'
import core.exception : InvalidMemoryOperationError;
import core.memory : GC;

__gshared Object last;
final class Resource { ~this() { last = null; } }
pragma(inline, false) long sum(const long[] all) { long total; foreach (x; all) total += x; return total; }

extern (C) pragma(inline, false):

// CHECK: append-concat slices
void slices(ref ubyte[] all, ubyte[] key, ubyte[] salt) { all ~= key ~ salt; }
// Each is the size of a slice.
void static_arrays(ref ubyte[] all, ref ubyte[16] key, ref ubyte[16] salt) { all ~= key ~ salt; }

// CHECK: append-reserve only_grows
long only_grows(int rounds)
{
    long[] all;
    foreach (i; 0 .. rounds)
        all ~= i;
    return sum(all);
}

long is_reset(int rounds)
{
    long[] all;
    long total;
    foreach (i; 0 .. rounds)
    {
        all ~= i;
        if (i % 5 == 0)
        {
            total += sum(all);
            all = null;
        }
    }
    return total;
}

// CHECK: early-free large_garbage
long large_garbage(int rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        total += sum(new long[10_000]);
    return total;
}

// CHECK: fixed small_garbage
long small_garbage(int rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        total += sum(new long[8]);
    return total;
}

// Its garbage is what makes the collector run the finalisers.
long makes_resources(int rounds)
{
    long total;
    foreach (i; 0 .. rounds)
    {
        last = new Resource;
        total += sum(new long[8]) + sum(new long[10_000]);
    }
    return total;
}

// CHECK: unused unwatched
void unwatched() { cast(void) GC.malloc(1); }

bool failure_is_caught()
{
    try
        cast(void) GC.malloc(1);
    catch (InvalidMemoryOperationError)
        return true;
    return false;
}
