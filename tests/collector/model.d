// Random sequences of the collector's calls, against a model of sizes, attributes, lengths, contents and reachability.
// druntime's collector takes the same test, which shows that the model describes it.
//
// RUN: %ldc -O1 %s %S/Inputs/probe.d %collector -of=%t
// RUN: %t 1 6 --DRT-gcopt=gc:conservative | FileCheck %s
// RUN: %t 1 12 | FileCheck %s
// RUN: %t 13 18 --DRT-gcopt=gc:drtopt-stress | FileCheck %s
// RUN: %if all %{ %t 19 500 && %t 501 1000 --DRT-gcopt=gc:drtopt-stress %}
// CHECK: ok
import core.memory : GC;
import core.stdc.stdio : printf;
import cstdlib = core.stdc.stdlib;
import probe;

extern (C) nothrow
{
    void[] gc_getArrayUsed(void*, bool atomic);
    bool gc_expandArrayUsed(void[], size_t, bool atomic);
    bool gc_shrinkArrayUsed(void[], size_t, bool atomic);
    size_t gc_reserveArrayCapacity(void[], size_t, bool atomic);
}

alias A = GC.BlkAttr;
enum page = 4096, count = 400, steps = 20_000;

size_t rounded(size_t size)
{
    static immutable classes = [16, 32, 48, 64, 96, 128, 176, 256, 368, 512, 816, 1024, 1360, 2048];
    foreach (candidate; classes)
        if (size <= candidate)
            return candidate;
    return (size + page - 1) / page * page;
}

/// What keeps a block alive.
enum Holder { global, interior, root, range, block }

/// The model of one block. These are in `malloc`'s memory, so they keep nothing alive.
struct Model
{
    ubyte* base;
    size_t size, used;
    uint attrs;
    ubyte pattern;
    Holder holder;
    void** cell;

    bool isArray() => (attrs & A.APPENDABLE) != 0;
    size_t typeInfo() => attrs & A.STRUCTFINAL ? 8 : 0;
    ubyte* start() => base + (isArray && size >= page ? 16 : 0);
    size_t capacity() => size - (!isArray ? typeInfo : size >= page ? 17 : typeInfo + (size > 256 ? 2 : 1));
    ubyte[] contents() => start[0 .. used];
}

/// Its finaliser must not run while the model has its block.
struct Watched
{
    ubyte pattern;

    ~this()
    {
        foreach (ref model; models)
            if (model.base && &pattern == model.start)
                cstdlib.abort();
    }
}

__gshared Model[] models;
__gshared void*[count] globals;
__gshared Random random;
__gshared uint usableAttrs = A.NO_SCAN | A.APPENDABLE;

size_t randomSize()
{
    static immutable edges = [16, 248, 256, 368, 2040, 2048, page - 16, page, 2 * page];
    switch (random.below(16))
    {
        case 0: return 1 + random.below(300_000);
        case 1, 2: return 1 + random.below(5 * page);
        case 3: .. case 6: return edges[random.below($)] - 3 + random.below(6);
        case 7, 8: return 1 + random.below(2048);
        default: return 1 + random.below(100);
    }
}

void hold(ref Model model)
{
    auto global = &globals[&model - models.ptr];
    model.holder = cast(Holder) random.below(Holder.max + 1);
    final switch (model.holder)
    {
        case Holder.global: *global = model.base; break;
        case Holder.interior: *global = model.base + (model.attrs & A.NO_INTERIOR ? 0 : random.below(model.size)); break;
        case Holder.root: GC.addRoot(model.base); break;
        case Holder.range:
            *(model.cell = cast(void**) cstdlib.malloc(8)) = model.base;
            GC.addRange(model.cell, 8);
            break;
        case Holder.block:
            // Scanned only because of the change of attributes. Until then, this frame has the block.
            void* base = *global = model.base;
            const words = 1 + random.below(600);
            auto cells = cast(void**) GC.calloc(8 * words, A.NO_SCAN);
            GC.clrAttr(cells, A.NO_SCAN);
            cells[random.below(words)] = base;
            *global = cells;
    }
}

void drop(ref Model model)
{
    globals[&model - models.ptr] = null;
    if (model.holder == Holder.root)
        GC.removeRoot(model.base);
    if (model.holder == Holder.range)
    {
        GC.removeRange(model.cell);
        cstdlib.free(model.cell);
    }
    model = Model.init;
}

bool isAll(const ubyte[] bytes, ubyte value)
{
    import core.stdc.string : memcmp;

    return !bytes.length || bytes[0] == value && !memcmp(bytes.ptr, bytes.ptr + 1, bytes.length - 1);
}

void adopt(ref Model model, void* start, size_t used, size_t size, uint attrs)
{
    model = Model(null, size, used, attrs & ~(size < page ? A.NO_INTERIOR : 0), cast(ubyte)(1 + random.below(255)));
    model.base = cast(ubyte*) start - (model.isArray && size >= page ? 16 : 0);
    assert(cast(size_t) model.base % (size >= page ? page : size & -size) == 0);
    foreach (ref other; models)
        assert(&other is &model || other.base + other.size <= model.base || model.base + size <= other.base);
    if (!(attrs & A.NO_SCAN))
        assert(model.start[used .. model.capacity].isAll(0));
    model.contents[] = model.pattern;
    hold(model);
}

void allocate(ref Model model)
{
    const size = randomSize(), way = random.below(4), before = GC.allocatedInCurrentThread;
    uint attrs = cast(uint) random.below(64) & usableAttrs;
    if (way == 0)
    {
        auto block = GC.qalloc(size, attrs &= ~A.APPENDABLE);
        assert(block.size == rounded(size) && block.attr == attrs);
        return adopt(model, block.base, size, block.size, attrs);
    }
    // A finaliser runs for each byte of an array.
    const finalized = size < 3000 && random.below(16) == 0, word = finalized ? 8 : 0;
    if (finalized)
        attrs |= A.FINALIZE;
    const padding = !(attrs & A.APPENDABLE) ? word : size + word < 256 ? word + 1 : size + word < 2047 ? word + 2 : 17;
    auto start = cast(ubyte*)(way == 1 ? GC.calloc(size, attrs, typeid(Watched)) : GC.malloc(size, attrs, typeid(Watched)));
    assert(way != 1 || start[0 .. size].isAll(0));
    assert(GC.allocatedInCurrentThread - before == rounded(size + padding));
    adopt(model, start, size, rounded(size + padding), attrs | (finalized ? A.STRUCTFINAL : 0));
}

void verify(ref Model model)
{
    auto inside = model.base + 1 + random.below(model.size - 1);
    assert(GC.query(inside) == typeof(GC.query(inside))(model.base, model.size, model.attrs));
    assert(GC.addrOf(inside) == model.base && GC.sizeOf(inside) == 0 && GC.getAttr(inside) == 0);
    assert(GC.sizeOf(model.base) == model.size && GC.getAttr(model.base) == model.attrs);
    assert(gc_getArrayUsed(inside, random.below(2) == 0) is (model.isArray ? model.contents : null));
    assert(model.contents.isAll(model.pattern));
    assert(GC.realloc(inside, 1) is null && GC.setAttr(inside, A.NO_SCAN) == 0);
    GC.free(inside);
}

void reallocate(ref Model model)
{
    if (model.attrs & (A.APPENDABLE | A.FINALIZE))
        return;
    auto old = model;
    const size = randomSize(), attrs = random.below(2) ? 0 : A.NO_SCAN;
    auto start = cast(ubyte*) GC.realloc(model.base, size, attrs);
    const fits = old.size < page && size <= old.size && old.size <= 2 * size;
    if (old.size < page || size <= old.size)
        assert((start is old.base) == (fits || old.size >= page && size > page / 2));
    assert(start[0 .. size < old.used ? size : old.used].isAll(old.pattern));
    drop(model);
    adopt(model, start, size, fits ? old.size : rounded(size), attrs ? attrs : old.attrs);
}

void extend(ref Model model)
{
    // druntime would lose the `TypeInfo` at the block's end.
    if (model.typeInfo && !model.isArray && collectorName != "drtopt_gc.Collector")
        return;
    const least = 1 + random.below(3 * page), most = least + random.below(9 * page);
    const size = GC.extend(model.base, least, most);
    assert(size == 0 || model.size >= page && size % page == 0);
    assert(size == 0 || model.size + least <= size && size < model.size + most + page);
    model.size = size ? size : model.size;
}

void changeArray(ref Model model)
{
    const atomic = random.below(2) == 0, from = random.below(model.used + 1);
    auto slice = model.contents[from .. random.below(4) ? $ : from + random.below($ - from + 1)];
    const isAtEnd = model.isArray && from + slice.length == model.used;
    const wanted = slice.length + (random.below(4) ? random.below(24) : random.below(2 * page));
    const fits = from + wanted <= model.capacity;
    // One past the end of a block that is no array is in another block.
    if (from == model.size)
        return;
    void allowExtension(bool succeeded)
    {
        assert(succeeded ? isAtEnd && (fits || model.size >= page) : !isAtEnd || !fits);
        if (succeeded && !fits)
            model.size = rounded(from + wanted + 17);
    }
    final switch (random.below(3))
    {
        case 0:
            const expanded = gc_expandArrayUsed(slice, wanted, atomic);
            // druntime may extend a block for a slice that it then turns down.
            if (!isAtEnd && model.isArray && model.size >= page)
                model.size = GC.sizeOf(model.base);
            allowExtension(expanded);
            if (expanded)
            {
                slice.ptr[0 .. wanted] = model.pattern;
                model.used = from + wanted;
            }
            break;
        case 1:
            const capacity = gc_reserveArrayCapacity(slice, wanted, atomic);
            if (capacity || from != model.capacity)
                allowExtension(capacity != 0);
            assert(capacity == 0 || capacity == model.capacity - from);
            break;
        case 2:
            const claimed = model.used - from + (random.below(4) == 0);
            const isRight = model.isArray && from + claimed == model.used;
            assert(gc_shrinkArrayUsed(slice, claimed, atomic) == isRight || from + claimed == 256);
            if (isRight)
                model.used = from + slice.length;
    }
}

void changeAttrs(ref Model model)
{
    // druntime's array calls remember a block's attributes, but use only those that this leaves alone.
    const mask = random.below(2) ? A.NO_SCAN : A.NO_SCAN | A.NO_MOVE, set = random.below(2) == 0;
    assert((set ? GC.setAttr(model.base, mask) : GC.clrAttr(model.base, mask)) == model.attrs);
    model.attrs = set ? model.attrs | A.NO_SCAN : model.attrs & ~A.NO_SCAN;
}

void free(ref Model model)
{
    auto old = model;
    const before = GC.stats.usedSize * (random.below(64) == 0);
    drop(model);
    // druntime's array calls would remember an array that `realloc` has freed.
    if (old.isArray || random.below(4))
        GC.free(old.base);
    else
        assert(GC.realloc(old.base, 0) is null);
    assert(GC.addrOf(old.base) is null && GC.sizeOf(old.base) == 0);
    assert(!before || GC.stats.usedSize <= before - old.size);
    GC.free(old.base);
}

void wholeHeap()
{
    final switch (random.below(4))
    {
        case 0: GC.collect(); break;
        case 1: GC.minimize(); break;
        case 2: assert(GC.reserve(1 << 20) >= 1 << 20); break;
        case 3:
            const collections = GC.profileStats.numCollections;
            GC.disable();
            foreach (_; 0 .. 3000)
                cast(void) GC.malloc(1000);
            GC.enable();
            assert(GC.profileStats.numCollections == collections);
    }
    size_t held;
    foreach (ref model; models)
        held += model.size;
    assert(GC.stats.usedSize >= held);
}

void main(string[] args)
{
    models = (cast(Model*) cstdlib.calloc(count, Model.sizeof))[0 .. count];
    // druntime can free a NO_INTERIOR block if it meets an interior pointer just before the real one.
    if (collectorName == "drtopt_gc.Collector")
        usableAttrs |= A.NO_INTERIOR;
    foreach (seed; args[1].argument .. args[2].argument + 1)
    {
        scope (failure)
            printf("seed %llu\n", seed);
        random = Random(seed);
        foreach (step; 0 .. steps)
        {
            auto model = &models[random.below(count)];
            if (!model.base)
                allocate(*model);
            else switch (random.below(12))
            {
                case 0, 1: drop(*model); continue;
                case 2: free(*model); continue;
                case 3: reallocate(*model); break;
                case 4: extend(*model); break;
                case 5: changeAttrs(*model); break;
                default: changeArray(*model);
            }
            if (random.below(500) == 0)
                wholeHeap();
            verify(*model);
        }
    }
    models = null;
    printf("ok\n");
}
