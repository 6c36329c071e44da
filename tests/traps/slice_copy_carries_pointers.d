// Rule: a slice copy moves pointers: what the source's elements point to escapes with the target.
// Aims at: slice-copy
import harness;

__gshared int*[2] kept;

pragma(inline, false) void copy(int*[] to, int*[] from) @safe { to[] = from[]; }

pragma(inline, false) void subject(int seed)
{
    auto local = [new int(seed), new int(seed + 1)];
    auto middle = new int*[2 * seed];
    copy(middle, local);
    copy(kept, middle);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one);
    recycleHeap();
    expect("values", *kept[0] * 10 + *kept[1], 12);
    return verdict();
}
