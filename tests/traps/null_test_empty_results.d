// Rule: dup, concatenation, resizing and GC.malloc all give null for nothing.
// Aims at: null-test
import harness;
import core.memory : GC;

pragma(inline, false) void subject(int[] array, size_t length)
{
    const empty = length == 0;
    expect("dup", array[0 .. length].dup.ptr is null, empty);
    expect("concatenation", (array[0 .. length] ~ array[0 .. length]).ptr is null, empty);
    expect("rows", (new int[][](2, length))[1].ptr is null, empty);
    expect("malloc", GC.malloc(length) is null, empty);
    expect("calloc", GC.calloc(length) is null, empty);
    int[] resized, appended;
    resized.length = length;
    appended ~= array[0 .. length];
    expect("length", resized.ptr is null, empty);
    static if (__VERSION__ >= 2111) // before that, appending nothing allocates
        expect("append", appended.ptr is null, empty);
}

__gshared int[] kept;
pragma(inline, false) bool control() { return (kept = new int[4]).ptr is null; }

int main(string[] args)
{
    const one = cast(int) args.length;
    subject([1, 2], one - 1);
    subject([1, 2], one);
    expect("control", control(), false);
    return verdict();
}
