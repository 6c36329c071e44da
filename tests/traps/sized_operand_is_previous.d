// Rule: a site whose operand is its own last result must not overwrite it while reading it.
// Aims at: alternate
import harness;

pragma(inline, false) long digits(const(int)[] array)
{
    long number;
    foreach (digit; array)
        number = number * 10 + digit;
    return number;
}

pragma(inline, false) long prepended(int rounds)
{
    int[] array = [9];
    foreach (i; 1 .. rounds)
        array = i ~ array;
    return digits(array);
}

pragma(inline, false) long rotated(int rounds)
{
    int[] array = [1, 2, 3, 4];
    foreach (i; 0 .. rounds)
        array = array[1 .. $] ~ array[0 .. 1];
    return digits(array);
}

pragma(inline, false) long regrown(int rounds)
{
    int[] array = [1, 2, 3];
    foreach (i; 0 .. rounds)
    {
        array.length = 1;
        array.length = 3;
        array[2] += i;
    }
    return digits(array);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("prepended", prepended(6 * one), 543_219);
    expect("rotated", rotated(3 * one), 4123);
    expect("shrunk and grown again", regrown(4 * one), 103);
    return verdict();
}
