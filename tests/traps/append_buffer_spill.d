// Rule: an array that leaves its buffer is an ordinary one: null if empty, appendable, owner of
// its spare room, and scanned exactly if it holds pointers.
// Aims at: append-buffer
import harness;
import core.memory : GC;

pragma(inline, false) T[] build(T)(int count, T value)
{
    T[] array;
    foreach (i; 0 .. count)
        array ~= value;
    return array;
}

bool isScanned(const(void)* inside) { return !(GC.query(cast(void*) inside).attr & GC.BlkAttr.NO_SCAN); }

int main(string[] args)
{
    const one = cast(int) args.length;
    __gshared int target;
    expect("empty", build(one - 1, 1) is null, true);
    foreach (count; [1, 3, 64, 65, 257, 2000])
    {
        auto numbers = build(count * one, 5), pointers = build(count * one, &target);
        scrubStack();
        expect("last number", numbers[$ - 1], 5);
        expect("capacity", numbers.capacity >= count && pointers.capacity >= count, true);
        expect("capacity of a prefix", numbers[0 .. $ - 1].capacity, 0);
        expect("numbers are scanned", isScanned(numbers.ptr), false);
        expect("pointers are scanned", isScanned(pointers.ptr), true);
    }
    return verdict();
}
