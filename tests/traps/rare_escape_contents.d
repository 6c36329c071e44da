// Rule: a block that escapes rarely takes along what it points to, is scanned, and if it is an
// array can be appended to.
// Aims at: rare-escape
import harness;
import ldc.intrinsics : llvm_expect;

struct Outer { int* inner; }

__gshared Outer* keptOuter;
__gshared int[] keptArray;

pragma(inline, false) int read(const(Outer)* outer, const(int)[] array) { return *outer.inner + array[0]; }

pragma(inline, false) int subject(int key)
{
    auto outer = new Outer(new int(key));
    auto array = new int[3];
    array[0] = key;
    const total = read(outer, array);
    if (llvm_expect(key == 7, false))
    {
        keptOuter = outer;
        keptArray = array;
    }
    return total;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    foreach (key; 0 .. 9 * one)
        expect("total", subject(key), 2 * key);
    recycleHeap();
    expect("inner block", *keptOuter.inner, 7);
    expect("array", keptArray[0], 7);
    expect("array has a capacity", keptArray.capacity >= 3, true);
    return verdict();
}
