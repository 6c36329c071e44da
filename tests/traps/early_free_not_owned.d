// Rule: only the site's own block is freed, and only once, whichever way its scope is left.
// Aims at: early-free
import harness;

enum size = 40_000;

__gshared int[][] others;

pragma(inline, false) int use(int[] scratch, int round)
{
    scratch[round] = round;
    if (round % 3 == 2)
        throw new Exception("stop");
    return scratch[round];
}

pragma(inline, false) int subject(int[] borrowed, int rounds)
{
    int total;
    foreach (round; 0 .. rounds)
    {
        try
        {
            auto scratch = round % 2 ? borrowed : new int[size];
            total += use(scratch, round);
        }
        catch (Exception)
            total += 100;
        // A second free of the scratch block would hit this one, which takes its place.
        others ~= new int[size];
        others[$ - 1][] = round;
    }
    return total;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    auto borrowed = new int[size];
    borrowed[$ - 1] = 77;
    expect("total", subject(borrowed, 6 * one), 208);
    foreach (i; 0 .. 8)
        (others ~= new int[size])[$ - 1][] = -1;
    expect("borrowed block", borrowed[$ - 1], 77);
    foreach (round; 0 .. 6)
        expect("later block", others[round][size / 2], round);
    return verdict();
}
