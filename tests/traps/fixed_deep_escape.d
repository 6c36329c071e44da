// Rule: a callee can reach a block at any depth, not only at those that a summary tells apart.
// Aims at: fixed
import harness;

struct Link { Link* next; int* item; }

__gshared int* keptFromDepth, keptFromWalk;

pragma(inline, false) void keepFourth(Link* link) { keptFromDepth = link.next.next.next.item; }

pragma(inline, false) void attachToLast(Link* link, int* item)
{
    if (link.next)
        attachToLast(link.next, item);
    else
        link.item = item;
}

pragma(inline, false) void subject(int seed)
{
    keepFourth(new Link(new Link(new Link(new Link(null, new int(seed + 1))))));
    auto last = new Link;
    attachToLast(new Link(new Link(new Link(last))), new int(seed + 2));
    keptFromWalk = last.item;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one);
    recycleHeap();
    expect("loaded from depth four", *keptFromDepth, 2);
    expect("stored at depth four", *keptFromWalk, 3);
    return verdict();
}
