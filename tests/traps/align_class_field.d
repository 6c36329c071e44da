// Rule: a promoted object keeps the collector's 16-byte alignment; `align` on a field does not
// show in the LLVM type. Two objects of 40 bytes cannot both be aligned by luck.
// Aims at: fixed
import harness;

alias Lanes = __vector(int[4]);

final class Accumulator
{
    align(16) int[4] lanes;
    long tag;
}

pragma(inline, false) void bump(Accumulator target, int by)
{
    *cast(Lanes*) target.lanes.ptr += by;
}

pragma(inline, false) int subject(int seed)
{
    auto left = new Accumulator, right = new Accumulator;
    bump(left, seed);
    bump(right, seed * 2);
    return left.lanes[seed & 3] * 10 + right.lanes[seed & 3];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("lanes", subject(one), 12);
    return verdict();
}
