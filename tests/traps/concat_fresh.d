// Rule: the result of `~` is always a new block: with an empty operand, and in `a = a ~ b`
// where `a` has room to grow in place.
// Aims at: sized
import harness;

pragma(inline, false) void subject(int[] cells, int[] nothing)
{
    auto right = cells ~ nothing, left = nothing ~ cells;
    right[0] = 7;
    left[1] = 8;
    expect("operand after writes to the results", cells[0] * 10 + cells[1], 12);

    const room = cells.reserve(32);
    auto before = cells;
    cells = cells ~ 3;
    cells[0] = 9;
    expect("old slice after a = a ~ b", before[0], 1);
    expect("old slice keeps its spare room", before.capacity, room);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    auto cells = [one, one + 1];
    subject(cells, cells[0 .. one - 1]);
    return verdict();
}
