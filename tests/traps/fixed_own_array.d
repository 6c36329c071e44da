// Rule: an object that points to its own array stays on the heap if that pointer is kept, in whatever pieces.
// Aims at: fixed
import harness;

final class Small
{
    long[4] room = [1, 20, 300, 4000];
    long[] used;

    this(size_t length) { used = room[0 .. length]; }
}

enum size = __traits(classInstanceSize, Small);
__gshared align(16) ubyte[size] clone;
__gshared long[] kept;
__gshared size_t hidden;

pragma(inline, false) long sum(const long[] all) { long total; foreach (one; all) total += one; return total; }
pragma(inline, false) long control(size_t length) { return sum(new Small(length).used); }
pragma(inline, false) void keep(Small small) { kept = small.used; }
pragma(inline, false) void sliceKept(size_t length) { auto small = new Small(length); keep(small); hidden = sum(small.used); }

pragma(inline, false) void copyBackwards(Piece)(Piece* to, const Piece* from, size_t count, size_t step)
{
    for (auto i = count; i; i -= step)
        to[i - 1] = from[i - 1];
}

pragma(inline, false) void cloned(Piece)(size_t length, size_t step)
{
    copyBackwards(cast(Piece*) clone.ptr, cast(Piece*) new Small(length), size / Piece.sizeof, step);
}

pragma(inline, false) void hide(const size_t* words, size_t key) { hidden = words[size / 8 - 1] + key; }
pragma(inline, false) void disguised(size_t length) { hide(cast(size_t*) new Small(length), length); }

int main(string[] args)
{
    const one = args.length;
    expect("control", control(3 * one), 321);
    sliceKept(2 * one);
    scrubStack();
    expect("the slice is kept", sum(kept), 21);
    cloned!ubyte(3 * one, one);
    scrubStack();
    expect("copied by bytes", sum((cast(Small) cast(void*) clone.ptr).used), 321);
    cloned!size_t(4 * one, one);
    scrubStack();
    expect("copied by words", sum((cast(Small) cast(void*) clone.ptr).used), 4321);
    disguised(one);
    scrubStack();
    expect("one field, as a number", *cast(long*)(hidden - one), 1);
    return verdict();
}
