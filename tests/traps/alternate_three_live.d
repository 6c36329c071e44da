// Rule: two slots serve a site only if no result lives through two more executions of it.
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

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("Fibonacci number", subject(10 * one), 89);
    return verdict();
}
