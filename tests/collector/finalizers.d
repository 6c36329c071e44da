// Finalisers run as they do on druntime's collector, which takes the same test.
//
// RUN: %ldc %s %S/Inputs/probe.d %collector -of=%t
// RUN: %t --DRT-gcopt=gc:conservative | FileCheck %s --match-full-lines
// RUN: %t | FileCheck %s --match-full-lines
// RUN: %t --DRT-gcopt=gc:drtopt-stress | FileCheck %s --match-full-lines
// CHECK: ok
// CHECK-NEXT: garbage at exit
// CHECK-NOT: live at exit
//
// RUN: %t --DRT-gcopt=cleanup:none | FileCheck %s --check-prefix=NONE --implicit-check-not=exit
// NONE: ok
// RUN: %t --DRT-gcopt=cleanup:finalize | FileCheck %s --check-prefix=ALL
// ALL-DAG: garbage at exit
// ALL-DAG: live at exit
import core.exception : FinalizeError, InvalidMemoryOperationError;
import core.memory : GC;
import core.stdc.stdio : puts;
import core.thread : Thread;
import probe;

extern (C) bool gc_shrinkArrayUsed(void[], size_t, bool atomic);

__gshared size_t runs;
__gshared void delegate() action;

void count()
{
    assert(GC.inFinalizer);
    runs++;
}

class Small { ~this() { count(); } }
class Large { ubyte[5000] bytes; ~this() { count(); } }
struct Item { int value = 7; ~this() { assert(value == 7); count(); } }

class Acting
{
    ~this()
    {
        if (auto once = action)
        {
            action = null;
            once();
        }
    }
}

/// Runs `make` on a stack that is then gone, so nothing stale points to what it made.
void elsewhere(void delegate() make)
{
    new Thread(make).start().join();
}

/// `make` leaves garbage with this many finalisers. A stale pointer may keep some, which `runFinalizers` then finds.
void expect(size_t finalizers, void delegate() make)
{
    runs = 0;
    elsewhere({ foreach (_; 0 .. 40) make(); });
    collect();
    assert(runs >= 30 * finalizers);
    foreach (code; [typeid(Small).destructor, typeid(Large).destructor, typeid(Pair).destructor, cast(void*) typeid(Item).xdtor])
        GC.runFinalizers(code[0 .. 1]);
    assert(runs == 40 * finalizers);
}

bool finalizerThrows(Error)(void delegate() throwing)
{
    GC.disable();
    elsewhere({ foreach (_; 0 .. 40) new Acting; });
    GC.enable();
    action = throwing;
    try
        collect();
    catch (Error)
        return !GC.inFinalizer;
    return false;
}

/// Each reads the other, which works by luck on druntime's collector.
class Pair
{
    Pair other;
    int value = 7;
    ~this() { assert(other.value == 7); count(); }
}

class AtExit
{
    string message;
    this(string message) { this.message = message; }
    ~this() { puts(message.ptr); }
}

__gshared Object kept;
__gshared void*[] pointers;

void main()
{
    expect(100, { foreach (_; 0 .. 100) new Small; });
    expect(1, { new Large; });
    expect(1, { new Item; });
    foreach (length; [1, 61, 62, 63, 509, 510, 511, 5000])
        expect(length, { new Item[length]; });
    expect(3, { gc_shrinkArrayUsed((new Item[9])[0 .. 3], 9 * Item.sizeof, false); });
    expect(2, { auto first = new Pair; first.other = new Pair; first.other.other = first; });
    expect(0, { GC.free(cast(void*) new Small); GC.free(cast(void*) new Large); });
    expect(0, { GC.clrAttr(cast(void*) new Small, GC.BlkAttr.FINALIZE); });
    expect(1, {
        auto block = GC.malloc(__traits(classInstanceSize, Small));
        block[0 .. __traits(classInstanceSize, Small)] = __traits(initSymbol, Small)[];
        GC.setAttr(block, GC.BlkAttr.FINALIZE);
    });

    // Only a pointer to its start keeps a large NO_INTERIOR block, and a NO_SCAN block keeps nothing.
    expect(1, {
        auto large = cast(void*) new Large;
        GC.setAttr(large, GC.BlkAttr.NO_INTERIOR);
        pointers ~= large + 4500;
    });
    pointers[] = null;
    expect(1, {
        pointers ~= GC.malloc(8);
        *cast(Small*) pointers[$ - 1] = new Small;
        GC.setAttr(pointers[$ - 1], GC.BlkAttr.NO_SCAN);
    });

    runs = 0;
    elsewhere({ pointers = [cast(void*) new Small, cast(void*) new Large + 4500, (new Item[3]).ptr + 3]; });
    collect();
    assert(runs == 0);
    GC.runFinalizers(typeid(Small).destructor[0 .. 1]);
    assert(runs == 1 && !GC.addrOf(pointers[0]) && GC.addrOf(pointers[1]));
    foreach (pointer; pointers)
        GC.clrAttr(GC.addrOf(pointer), GC.BlkAttr.FINALIZE);

    auto block = GC.malloc(8);
    assert(!finalizerThrows!Error({ GC.free(block); GC.addRoot(block); GC.removeRoot(block); }) && !action);
    assert(GC.sizeOf(block) == 16);
    // After an error, druntime's collector is left halfway through its sweep.
    if (collectorName == "drtopt_gc.Collector")
    {
        assert(finalizerThrows!InvalidMemoryOperationError({ pointers[0] = GC.malloc(8); }));
        assert(finalizerThrows!InvalidMemoryOperationError({ pointers[0] = GC.malloc(9000); }));
        assert(finalizerThrows!InvalidMemoryOperationError({ GC.collect(); }));
        auto exception = new Exception("from a finaliser");
        assert(finalizerThrows!FinalizeError({ throw exception; }));
        expect(100, { foreach (_; 0 .. 100) new Small; });
    }

    GC.disable();
    kept = new AtExit("live at exit");
    puts("ok");
    elsewhere({ foreach (_; 0 .. 40) new AtExit("garbage at exit"); });
}
