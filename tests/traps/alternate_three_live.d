// Rule: two slots serve a site only if no result lives through two more executions of it.
// Aims at: alternate
import harness;

final class Cell { long value; this(long value) { this.value = value; } }

pragma(inline, false) long read(const Cell cell) { return cell.value; }

pragma(inline, false) long subject(int rounds)
{
    auto older = new Cell(0), old = new Cell(1);
    foreach (i; 0 .. rounds)
    {
        auto next = new Cell(0);
        next.value = read(old) + read(older);
        older = old;
        old = next;
    }
    return read(old);
}

pragma(inline, false) int peek(const(int)* cell) { return *cell; }

pragma(inline, false) int control(int rounds)
{
    auto last = new int(1);
    foreach (i; 0 .. rounds)
    {
        auto next = new int(i);
        *next += peek(last) + peek(next);
        last = next;
    }
    return peek(last);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("Fibonacci number", subject(10 * one), 89);
    expect("control", control(4 * one), 13);
    return verdict();
}
