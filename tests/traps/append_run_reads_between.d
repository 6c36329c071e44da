// Rule: each append of a run sees the array as the one before left it.
// Aims at: append-run
import harness;

pragma(inline, false) void subject(ref int[] array, ref int[] maybeSame)
{
    array ~= cast(int) array.length;
    array ~= array[$ - 1] + 1;
    array ~= cast(int) maybeSame.length;
    array ~= maybeSame;
}

pragma(inline, false) int control(ref int[] array, const(int)[] first, const(int)[] second)
{
    array ~= first;
    array ~= second;
    return array[$ - 2];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    int[] array = [9 * one];
    subject(array, array);
    expect("elements", array == [9, 1, 2, 3, 9, 1, 2, 3], true);
    int[] plain = [0];
    expect("control", control(plain, [1, 2], [3]), 2);
    return verdict();
}
