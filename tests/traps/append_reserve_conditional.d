// Rule: an append that some rounds skip may never run, and then the array stays as it was.
// Aims at: append-reserve
import harness;

pragma(inline, false) int[] multiples(int[] array, int bound, int factor)
{
    foreach (i; 1 .. bound)
        if (i % factor == 0)
            array ~= i;
    return array;
}

pragma(inline, false) int[] fresh(int bound, int factor)
{
    int[] array;
    foreach (i; 1 .. bound)
        if (i % factor == 0)
            array ~= i;
    return array;
}

pragma(inline, false) int control(int rounds)
{
    int[] squares;
    foreach (i; 0 .. rounds)
        squares ~= i * i;
    return squares[$ / 2];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    int[] start = [1, 2];
    expect("same slice", multiples(start, 500 * one, 1000 * one) is start, true);
    expect("null", fresh(500 * one, 1000 * one) is null, true);
    auto some = fresh(500 * one, 200 * one);
    expect("elements", some == [200, 400], true);
    expect("owns the spare room", some.capacity >= 2, true);
    expect("control", control(200 * one), 10_000);
    return verdict();
}
