// A block does not move once anything has depended on its address, as an ordered comparison has.
// RUN: %ldc --plugin=%plugin -O3 %s -of=%t && %t | grep -x ok
import core.stdc.stdio : printf;
struct Node { long value; Node* next; }
__gshared Node* head;
pragma(inline, false) void offer(long value)
{
    auto node = new Node(value);
    auto at = &head;
    while (*at && *at < node) at = &(*at).next;
    if (value % 10 == 0) { node.next = *at; *at = node; }
}
__gshared Node*[2000] early;
void main(string[] args)
{
    import core.memory : GC;
    foreach (ref p; early) p = new Node;
    foreach (i; 0 .. 5000 * args.length) offer(i);
    early[] = null;
    GC.collect();
    foreach (i; 0 .. 5000 * args.length) offer(i);
    int wrong;
    for (auto p = head; p.next; p = p.next) wrong += p > p.next;
    if (!wrong) printf("ok\n"); else printf("%d pairs out of order\n", wrong);
}
