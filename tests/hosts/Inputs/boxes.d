// Allocates blocks that only a non-inlined helper reads, and says whether the collector saw them.
// LDC's own pass does not promote a struct.
import core.memory : GC;
import core.stdc.stdio : printf;

struct Box { long width, height; }

pragma(inline, false) long area(const Box* box) { return box.width * box.height; }

pragma(inline, false) long measure(long side) { return area(new Box(side, side + 1)); }

void main(string[] args)
{
    const before = GC.allocatedInCurrentThread;
    long sum;
    foreach (side; 0 .. 1000 * args.length)
        sum += measure(side);
    printf("sum %lld, heap %s\n", sum, GC.allocatedInCurrentThread == before ? "untouched".ptr : "used".ptr);
}
