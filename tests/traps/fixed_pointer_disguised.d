// Rule: a pointer escapes however it travels: byte by byte, as a double, or in a vector.
// Aims at: fixed
import harness;

__gshared int* viaBytes;
__gshared double viaDouble;
__gshared __vector(ulong[2]) viaVector;
__gshared int*[2] roots; // a copy for the collector, made after the subject has returned

union Disguise { int* pointer; double number; ulong bits; }

pragma(inline, false) void copyBytes(void* to, const(void)* from, size_t count)
{
    foreach (i; 0 .. count)
        (cast(ubyte*) to)[i] = (cast(const(ubyte)*) from)[i];
}

pragma(inline, false) void keepNumber(double number) { viaDouble = number; }
pragma(inline, false) void keepVector(__vector(ulong[2]) vector) { viaVector = vector; }

pragma(inline, false) void subject(int seed, size_t pointerSize)
{
    auto first = new int(seed + 1);
    copyBytes(&viaBytes, &first, pointerSize);
    keepNumber(Disguise(new int(seed + 2)).number);
    __vector(ulong[2]) vector = Disguise(new int(seed + 3)).bits;
    keepVector(vector);
}

pragma(inline, false) int peek(const(int)* cell) { return *cell; }
pragma(inline, false) int control(int seed) { return peek(new int(seed + 1)); }

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one, size_t.sizeof * one);
    roots = [*cast(int**)&viaDouble, cast(int*) viaVector.array[1]];
    recycleHeap();
    expect("copied byte by byte", *viaBytes, 2);
    expect("passed as a double", *roots[0], 3);
    expect("passed in a vector", *roots[1], 4);
    expect("control", control(one), 2);
    return verdict();
}
