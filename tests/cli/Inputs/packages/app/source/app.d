// Says for each kind of call whether its block came from the heap.
import core.memory : GC;
import core.stdc.stdio : printf;
import local, shapes;

pragma(inline, false) long toModule(int n) { return perimeter(new Box(n)); }
pragma(inline, false) long fromModule(int n) { return doubled(n).side; }
pragma(inline, false) long toPackage(int n) { return area(new Box(n)); }
pragma(inline, false) long fromPackage(int n) { return square(n).side; }

pragma(inline, false) long toPhobos(int n)
{
    import std.datetime.date : Date;

    auto date = new Date;
    date.day = n;
    return date.dayOfGregorianCal;
}

void main(string[] args)
{
    static foreach (name; ["toModule", "fromModule", "toPackage", "fromPackage", "toPhobos"])
    {{
        const before = GC.allocatedInCurrentThread;
        long sum;
        foreach (n; 0 .. 20)
            sum += mixin(name)(n + cast(int) args.length);
        printf("%s %lld %s\n", name.ptr, sum, GC.allocatedInCurrentThread == before ? "stack".ptr : "heap".ptr);
    }}
}
