// Rule: the collector scans only aligned words, so a promoted block that holds the last
// reference to a heap object must be at least pointer-aligned.
// Aims at: fixed
import harness;

pragma(inline, false) int[] makeCells(int value)
{
    auto cells = new int[12];
    cells[] = value;
    return cells;
}

pragma(inline, false) void touch(ubyte* flag) { ++*flag; }

auto reader(int value)
{
    int[] cells = makeCells(value);
    return (size_t at) => cells[at];
}

pragma(inline, false) int subject(size_t neighbourLength)(int seed)
{
    auto neighbour = new ubyte[neighbourLength];
    auto read = reader(seed + 10);
    touch(neighbour.ptr);
    makeCells(0); // displaces stale copies of the first result
    recycleHeap();
    return read(seed + 4);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("cell after a collection", subject!301(one), 11);
    expect("cell after a collection, other neighbour", subject!302(one), 11);
    return verdict();
}
