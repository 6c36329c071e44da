// A walk of depth 120 fits on a generator's default stack of 16 KB.
// RUN: %ldc --plugin=%plugin -O3 %s -of=%t && %t | grep -x ok
import core.memory : GC;
import core.stdc.stdio : printf;
import std.concurrency : Generator, yield;
struct Node { Node* next; long value; }
pragma(inline, false) long weigh(const long[] parts) { long t; foreach (p; parts) t += p; return t; }
pragma(inline, false) void walk(Node* node)
{
    if (!node) return;
    walk(node.next);
    long[] parts;
    for (long v = node.value; v; v /= 10) parts ~= v % 10;
    yield(weigh(parts));
}
void main()
{
    Node* list;
    foreach (i; 1 .. 121) list = new Node(list, i);
    long count;
    foreach (w; new Generator!long({ walk(list); })) count += w > 0;
    printf(count == 120 ? "ok\n" : "bad\n");
}
