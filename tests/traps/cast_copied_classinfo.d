// Rule: a class is the same class under another ClassInfo of its name, as when a shared library
// has its own copy. The copy is made by hand here, with a vtable that leads to it.
// Aims at: cast
import harness;
import core.memory : GC;
import core.stdc.string : memcpy;

class Root { }
class Open : Root { }
final class Closed : Root { }

pragma(inline, false) Root fromOtherLibrary(Root object)
{
    auto original = typeid(object);
    enum size = __traits(classInstanceSize, TypeInfo_Class);
    auto vtable = original.vtbl.dup;
    vtable[0] = memcpy(GC.malloc(size), cast(void*) original, size);
    *cast(void***) object = vtable.ptr;
    return object;
}

pragma(inline, false) int subject(Root object) { return (cast(Open) object !is null) * 10 + (cast(Closed) object !is null); }

int main()
{
    expect("open class", subject(fromOtherLibrary(new Open)), 10);
    expect("final class", subject(fromOtherLibrary(new Closed)), 1);
    expect("base class", subject(fromOtherLibrary(new Root)), 0);
    return verdict();
}
