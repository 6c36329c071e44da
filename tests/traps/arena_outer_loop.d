// Rule: an arena starts afresh only when all its blocks are dead: one row may outlive its matrix.
// Rows are distinct, and clean when they are handed out again.
// Aims at: arena
import harness;

pragma(inline, false) int sum(const(int)[] row)
{
    int total;
    foreach (value; row)
        total += value;
    return total;
}

pragma(inline, false) long subject(int rounds, int rows)
{
    long total;
    int[] survivor;
    foreach (round; 1 .. rounds + 1)
    {
        auto matrix = new int[][](rows, 3);
        foreach (index, row; matrix)
            row[] += cast(int)(round + index);
        if (round == 1)
            survivor = matrix[1];
        total = total * 100 + sum(matrix[0]) + sum(survivor);
    }
    return total;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("sums", subject(4 * one, 3 * one), 9_12_15_18);
    return verdict();
}
