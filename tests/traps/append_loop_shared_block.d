// Rule: two arrays that one loop appends to may share a block, or be one variable.
// Aims at: append-loop
import harness;

pragma(inline, false) void subject(ref int[] a, ref int[] b, int rounds)
{
    foreach (i; 0 .. rounds)
    {
        a ~= 1;
        b ~= 2;
    }
}

long digits(const(int)[] array)
{
    long number;
    foreach (digit; array)
        number = number * 10 + digit;
    return number;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    int[] whole = [7, 8];
    whole.reserve(64);
    auto tail = whole[1 .. $];
    subject(whole, tail, 3 * one);
    expect("whole", digits(whole), 78_111);
    expect("its tail", digits(tail), 8222);

    int[] both;
    both.reserve(64);
    subject(both, both, 3 * one);
    expect("one variable", digits(both), 121_212);
    return verdict();
}
