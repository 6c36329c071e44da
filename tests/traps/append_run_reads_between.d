// Rule: each append of a run sees the array as the one before left it.
import harness;

pragma(inline, false) void subject(ref int[] array, ref int[] maybeSame)
{
    array ~= cast(int) array.length;
    array ~= array[$ - 1] + 1;
    array ~= cast(int) maybeSame.length;
    array ~= maybeSame;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    int[] array = [9 * one];
    subject(array, array);
    expect("elements", array == [9, 1, 2, 3, 9, 1, 2, 3], true);
    return verdict();
}
