// Rule: a large block lives as long as a slice of it does, in a field, a closure or a later round.
// Aims at: early-free
import harness;

enum size = 40_000;

struct Window { int[] cells; }

pragma(inline, false) void aim(ref Window window, int[] cells) { window.cells = cells[$ - 4 .. $]; }
pragma(inline, false) int call(int delegate() read) { return read(); }

// Takes whatever large block was freed last.
pragma(inline, false) void overwriteFreed()
{
    __gshared int[] taken;
    foreach (i; 0 .. 4)
    {
        taken = new int[size];
        taken[] = -1;
    }
}

pragma(inline, false) long subject(int rounds)
{
    long digits;
    Window window;
    foreach (round; 1 .. rounds + 1)
    {
        auto scratch = new int[size];
        scratch[] = round;
        if (round % 3 == 1)
            aim(window, scratch);
        overwriteFreed();
        digits = digits * 10 + window.cells[0];
    }
    auto captured = new int[size];
    captured[size / 2] = 7;
    auto read = () => captured[size / 2];
    overwriteFreed();
    return digits * 10 + call(read);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("values", subject(5 * one), 111_447);
    return verdict();
}
