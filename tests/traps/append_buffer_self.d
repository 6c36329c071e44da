// Rule: an array may be appended to itself, or lose its front, on either side of a spill.
// Aims at: append-buffer
import harness;

pragma(inline, false) long doubled(int rounds)
{
    int[] array;
    array ~= 1;
    array ~= 2;
    foreach (i; 0 .. rounds)
        array ~= array;
    long total;
    foreach (i; 0 .. array.length)
        total += array[i];
    return total;
}

pragma(inline, false) long queue(int rounds)
{
    int[] array;
    array ~= 0;
    long total;
    foreach (i; 1 .. rounds + 1)
    {
        array ~= i;
        total += array[0];
        array = array[1 .. $];
    }
    return total;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    foreach (rounds; 0 .. 12 * one)
        expect("doubled", doubled(rounds), 3L << rounds);
    expect("queue", queue(2000 * one), 1999 * 1000);
    return verdict();
}
