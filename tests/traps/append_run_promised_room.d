// Rule: appends that fit the reported capacity stay in place, even if the whole run does not fit.
// Aims at: append-run
import harness;

pragma(inline, false) void subject(ref int[] array, const(int)[] many)
{
    array ~= 5;
    array[0] = 7;
    array ~= many;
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
    int[] array = [1];
    const room = array.reserve(2);
    const before = array;
    subject(array, new int[room * one]);
    expect("write made before the move", before[0], 7);
    expect("length", array.length, room + 2);
    int[] plain = [0];
    expect("control", control(plain, [1, 2], [3]), 2);
    return verdict();
}
