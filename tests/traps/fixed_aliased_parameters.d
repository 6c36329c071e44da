// Rule: two parameters may be one object, so what is stored through one can leave by the other.
// Aims at: fixed
import harness;

struct Holder { int* item; }

__gshared int* kept;

pragma(inline, false) void storeThenLeak(Holder* to, Holder* from, int* item)
{
    to.item = item;
    kept = from.item;
}

pragma(inline, false) int* storeThenLoad(ref Holder to, ref Holder from, int* item)
{
    to.item = item;
    return from.item;
}

pragma(inline, false) int* subject(int seed)
{
    auto holder = new Holder;
    storeThenLeak(holder, holder, new int(seed + 1));
    Holder local;
    return storeThenLoad(local, local, new int(seed + 2));
}

int main(string[] args)
{
    const one = cast(int) args.length;
    const returned = subject(one);
    recycleHeap();
    expect("left through a global", *kept, 2);
    expect("left through the result", *returned, 3);
    return verdict();
}
