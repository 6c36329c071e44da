// Rule: a buffer may hold the only references to blocks, before it spills and after.
// Aims at: append-buffer
import harness;

pragma(inline, false) int* heapInt(int value)
{
    __gshared int* last;
    return last = new int(value);
}

pragma(inline, false) long subject(int count)
{
    int*[] items;
    foreach (i; 0 .. count)
        items ~= heapInt(i);
    recycleHeap();
    long total;
    foreach (i; 0 .. items.length)
        total += *items[i];
    return total;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    foreach (count; [5, 16, 17, 129, 3000])
        expect("sum", subject(count * one), count * (count - 1L) / 2);
    return verdict();
}
