// A block from an inline path is the block that the hook would give: size, attributes, capacity and contents.
//
// DEFINE: %{build} = env DRTOPT='collector;verify-each' %ldc -O3 --plugin=%plugin %s
// RUN: %{build} --output-ll -of=%t.ll
// RUN: FileCheck %s --input-file=%t.ll
// RUN: %{build} -c -of=%t.o
// RUN: %ldc %t.o %collector -L--wrap=_d_allocclass -of=%t
// RUN: %t | FileCheck %s --check-prefix=INLINE
// RUN: %t --DRT-gcopt=gc:drtopt-stress | FileCheck %s --check-prefix=INLINE
// RUN: %t --DRT-gcopt=gc:conservative | FileCheck %s --check-prefix=CALLED
// RUN: %ldc %t.o -L--wrap=_d_allocclass -of=%t.absent
// RUN: %t.absent | FileCheck %s --check-prefix=CALLED
// INLINE: ok, with {{[0-9][0-9]?}} calls for 1000 objects
// CALLED: ok, with 1000 calls for 1000 objects
//
// Nothing changes without the option, before a link, on another target, or when the rewrite is off.
// RUN: %ldc -O3 --plugin=%plugin %s --output-ll -of=%t.ll && not grep drtopt_gc1 %t.ll
// RUN: %{build} -flto=thin --output-ll -of=%t.ll && not grep drtopt_gc1 %t.ll
// RUN: %{build} -mtriple=aarch64-linux-gnu --output-ll -of=%t.ll && not grep drtopt_gc1 %t.ll
// RUN: env DRTOPT='collector;no-inline-new;no-inline-grow' %ldc -O3 --plugin=%plugin %s --output-ll -of=%t.ll && not grep 'movq %%fs' %t.ll
import core.memory : GC;
import core.stdc.stdio : printf;

class Plain { int number = 7; }
class Linked { Linked next; long[9] numbers; }
class Finalized { ~this() {} }
interface IUnknown {}
class Com : IUnknown {}
struct Numbers { int[3] values; }
struct Pointers { int number; int* pointer; }
struct Destroyed { int number; ~this() {} }
enum Name : string { first = "first" }
enum Small : ubyte { first = 3 }

alias Sequence(Types...) = Types;

__gshared size_t count;
__gshared uint attributes;

extern (C) pragma(inline, false)
{
    // CHECK-LABEL: define {{.*}}@plainClass(
    // CHECK: %fs:drtopt_gc1_cursors@TPOFF
    // CHECK: getelementptr i8, ptr %{{.*}}, i64 528
    // CHECK: leaq {{.*}} i64 32)
    // CHECK: @_d_allocclass(
    void[] plainClass() => (cast(void*) new Plain)[16 .. 20];

    // CHECK-LABEL: define {{.*}}@linkedClass(
    // CHECK: getelementptr i8, ptr %{{.*}}, i64 64
    // CHECK: leaq {{.*}} i64 96)
    void[] linkedClass() => (cast(void*) new Linked)[8 .. 96];

    // CHECK-LABEL: define {{.*}}@closure(
    // CHECK: drtopt_gc1_cursors
    void[] closure()
    {
        auto captured = count;
        size_t delegate() read = () => captured;
        return read.ptr[0 .. 8];
    }

    // CHECK-LABEL: define {{.*}}@item(
    // CHECK: drtopt_gc1_cursors
    void[] item() => (new Pointers)[0 .. 1];

    // CHECK-LABEL: define {{.*}}@number(
    // CHECK: drtopt_gc1_cursors
    void[] number() => (new int)[0 .. 1];

    // CHECK-LABEL: define {{.*}}@literal(
    // CHECK: drtopt_gc1_cursors
    void[] literal() => [count, 1, 2, 3];

    // A scanned block is zero already.
    // CHECK-LABEL: define {{.*}}@fixedPointers(
    // CHECK-NOT: memset
    // CHECK: drtopt_gc1_cursors
    // CHECK-NOT: memset
    void[] fixedPointers() => new Pointers[5];

    // CHECK-LABEL: define {{.*}}@largestFixed(
    // CHECK: drtopt_gc1_cursors
    // CHECK: memset
    void[] largestFixed() => new ubyte[2046];

    // CHECK-LABEL: define {{.*}}@bytes(
    // CHECK: call {{.*}}@drtopt._d_newarrayT.1.n.attrs10.fill0(
    void[] bytes() => new ubyte[count];

    // CHECK-LABEL: define {{.*}}@characters(
    // CHECK: call {{.*}}@drtopt._d_newarrayiT.1.n.attrs10.fill255(
    void[] characters() => new char[count];

    // CHECK-LABEL: define {{.*}}@numbers(
    // CHECK: call {{.*}}@drtopt._d_newarrayT.12.n.attrs10.fill0(
    void[] numbers() => new Numbers[count];

    // CHECK-LABEL: define {{.*}}@objects(
    // CHECK: call {{.*}}@drtopt._d_newarrayT.8.n.attrs8(
    void[] objects() => new Plain[count];

    // CHECK-LABEL: define {{.*}}@raw(
    // CHECK: call {{.*}}@drtopt.gc_calloc.1.n.attrs2.fill0(
    void[] raw() => GC.calloc(count, GC.BlkAttr.NO_SCAN)[0 .. count];

    // CHECK-LABEL: define {{.*}}@inLoop(
    // CHECK: drtopt.size_classes
    void[] inLoop()
    {
        __gshared void[] last;
        foreach (length; 0 .. count + 1)
            last = new short[length];
        return last;
    }

    // These keep the call.
    // CHECK-LABEL: define {{.*}}@finalized(
    // CHECK-NOT: drtopt
    void[] finalized() => (cast(void*) new Finalized)[8 .. 16];
    void[] com() => (cast(void*) new Com)[8 .. 16];
    void[] destroyed() => new Destroyed[2];
    void[] tooLarge() => new ubyte[2047];
    void[] unknownAttributes() => GC.calloc(8, attributes)[0 .. 8];
    void[] notOneByte() => new float[3];
    void thrown() { if (count == 1234) throw new Error(cast(string) new ubyte[5]); }

    // CHECK-LABEL: define {{.*}}@others(
    void[] others()
    {
        alias Types = Sequence!(Name, Small, void*[2], void, const Numbers, int[int], void delegate(), IUnknown,
            shared Pointers, void function(), __vector(int[4]), Numbers[2], Pointers[0][], dchar, wchar, bool);
        switch (count)
        {
            static foreach (index, Type; Types)
                case index < 11 ? index : [15, 16, 21, 22, 31][index - 11]: return cast(void[]) new Type[](2);
            case 32: return "text".dup;
            default: return cast(void[])("text"[0 .. count % 5] ~ "more");
        }
    }

    Object __real__d_allocclass(const ClassInfo);

    Object __wrap__d_allocclass(const ClassInfo type)
    {
        hookCalls++;
        return __real__d_allocclass(type);
    }
}

__gshared size_t hookCalls;

extern (C) size_t gc_reserveArrayCapacity(void[], size_t, bool);

struct Shape
{
    size_t length, size, capacity, contents;
    uint attributes;

    this(void[] block)
    {
        length = block.length;
        size = GC.query(block.ptr).size;
        attributes = GC.query(block.ptr).attr;
        capacity = gc_reserveArrayCapacity(block, 0, false);
        foreach (value; cast(ubyte[]) block)
            contents = contents * 31 + value;
        // So that a block that is used again is not zero by luck.
        (cast(ubyte[]) block)[] = attributes & GC.BlkAttr.FINALIZE ? 0 : 0xa5;
    }
}

void main()
{
    foreach (make; [&plainClass, &linkedClass, &closure, &item, &number, &literal, &fixedPointers, &largestFixed, &bytes,
        &characters, &numbers, &objects, &raw, &inLoop, &finalized, &destroyed, &tooLarge, &notOneByte, &others])
    {
        foreach (length; [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 16, 21, 22, 31, 32, 47, 48, 127, 128, 176, 254, 255,
            256, 257, 366, 367, 1023, 2046, 2047, 2048, 2049])
        {
            count = length;
            // A collection ends the thread's runs, so the first block comes from the hook.
            GC.collect();
            const fromHook = Shape(make());
            foreach (_; 0 .. 20)
                assert(Shape(make()) == fromHook);
        }
    }
    hookCalls = 0;
    __gshared void[] kept;
    foreach (_; 0 .. 1000)
        kept = plainClass();
    printf("ok, with %zu calls for 1000 objects\n", hookCalls);
}
