// A virtual call with few targets borrows its argument; a target that is not in sight still gets a heap block.
// That target may call back, so the slot needs a budget for recursion.
// RUN: env DRTOPT=recursive-budget=1024 %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
import harness, meter;

interface Named { int name(); }
abstract class Reader { abstract long read(const(int)[] values); }
class Sum : Reader, Named
{
    override long read(const(int)[] values) { return values[0] + values[$ - 1]; }
    int name() { return 7; }
}
class First : Reader { override long read(const(int)[] values) { return values[0]; } }

pragma(inline, false) long measure(Reader reader, int size)
{
    auto values = new int[size];
    values[0] = size;
    return reader.read(values);
}

pragma(inline, false) int castsOfKnownClasses()
{
    Reader sum = new Sum, first = new First;
    return (cast(Named) sum).name() + (cast(Named) first is null) + (cast(First) sum is null);
}

pragma(inline, false) long hot(uint rounds)
{
    static Reader[2] readers;
    Reader[2] local = __ctfe ? [cast(Reader) new Sum, new First] : readers;
    if (!__ctfe && local[0] is null)
        local = readers = [cast(Reader) new Sum, new First];
    long total;
    foreach (i; 0 .. rounds)
        total += measure(local[i & 1], 1 + i % 9) + castsOfKnownClasses();
    return total;
}

int main() { return allocatesAtMost!hot(64); }
