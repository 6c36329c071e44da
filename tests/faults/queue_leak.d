// A dead promoted block must not stay a root. A FIFO queue that never holds more than ten nodes.
// RUN: %ldc --plugin=%plugin -O3 %s -of=%t && %t | grep -x ok
import core.stdc.stdio : printf;
import core.sys.posix.sys.resource;

struct Node { long value; Node* next; }

pragma(inline, false) long run(long n)
{
    Node* head = new Node, tail = head;
    long total;
    foreach (i; 0 .. n)
    {
        tail = tail.next = new Node(i);
        if (i >= 10) { head = head.next; total += head.value; }
    }
    return total;
}

void main(string[] args)
{
    const total = run(20_000_000 * args.length);
    rusage u; getrusage(RUSAGE_SELF, &u);
    if (total > 0 && u.ru_maxrss < 50_000) printf("ok\n"); else printf("peak %ld MB\n", u.ru_maxrss / 1024);
}
