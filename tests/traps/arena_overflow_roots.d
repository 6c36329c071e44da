// Rule: when a site's results outgrow their arena, the rest come from the collector, and the
// links between the two kinds keep every node alive.
// Aims at: arena
import harness;

struct Node { Node* next; int* payload; long value; }

pragma(inline, false) int* heapInt(int value)
{
    __gshared int* last;
    return last = new int(value);
}

pragma(inline, false) long subject(int count)
{
    Node* head = new Node(null, heapInt(0)), tail = head;
    foreach (i; 1 .. count)
        tail = tail.next = new Node(null, heapInt(i), i);
    recycleHeap();
    long total;
    for (auto node = head; node; node = node.next)
        total += node.value + *node.payload;
    return total;
}

pragma(inline, false) long control(int count)
{
    Node* head;
    foreach (i; 0 .. count)
        head = new Node(head, null, i);
    recycleHeap();
    long total;
    for (auto node = head; node; node = node.next)
        total += node.value;
    return total;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    foreach (count; [1, 2, 7, 31, 32, 33, 64, 65, 500])
        expect("sum", subject(count * one), count * (count - 1L));
    expect("control", control(500 * one), 124_750);
    return verdict();
}
