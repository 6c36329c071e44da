// Through calls: a visitor and what it visits, both behind interfaces, with debug info.
// RUN: %ldc --plugin=%plugin -O3 -release -g --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

interface Visitor { void visit(const(int)[] values); }
interface Source { void feed(Visitor visitor); }

final class Summer : Visitor
{
    long total;
    pragma(inline, false) void visit(const(int)[] values) { foreach (value; values) total += value; }
}

final class Triple : Source
{
    int[3] values;
    this(int first) { values = [first, first + 1, first * 2]; }
    pragma(inline, false) void feed(Visitor visitor) { visitor.visit(values); }
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
    {
        auto summer = new Summer;
        Source source = new Triple(i);
        source.feed(summer);
        total += summer.total;
    }
    return total;
}

int main() { return allocatesAtMost!hot(0); }
