// Passes arrays of run-time size to functions in another module, and says which calls used the heap.
import callee;
import core.memory : GC;
import core.stdc.stdio : printf;

pragma(inline, false) long call(alias callee)(size_t count)
{
    auto values = new long[count];
    foreach (index, ref value; values)
        value = index;
    return callee(values);
}

void report(alias callee)(size_t unit)
{
    const before = GC.allocatedInCurrentThread;
    long total;
    foreach (round; 0 .. 1000)
        total += call!callee(unit + round % 8);
    const place = GC.allocatedInCurrentThread == before ? "stack" : "heap";
    printf("%s: %lld on the %s, kept %lld\n", __traits(identifier, callee).ptr, total, place.ptr, sum(kept));
}

void main(string[] args)
{
    report!sum(args.length);
    report!replaceable(args.length);
    report!keep(args.length + 1);
}
