// Rule: only the slice that ends at the block's used length may grow in place, and the used
// length must be current whenever another slice appends, also in the middle of a loop.
// Aims at: append-loop
import harness;

pragma(inline, false) void subject(int rounds, int forkAt)
{
    int[] trunk, branch, witness;
    trunk.reserve(rounds + 8);
    foreach (i; 0 .. rounds)
    {
        trunk ~= i;
        if (i == forkAt)
        {
            witness = branch = trunk;
            branch ~= -1; // takes the spare room, so trunk has to move
        }
    }
    trunk[0] = 500;
    expect("branch keeps its element", branch[$ - 1], -1);
    expect("trunk keeps its element", trunk[forkAt + 1], forkAt + 1);
    expect("trunk has left the first block", witness[0], 0);
    branch[0] = 600;
    expect("branch stayed in the first block", witness[0], 600);

    auto shorter = trunk[0 .. $ - 1];
    shorter ~= -2;
    expect("a shortened slice does not overwrite", trunk[$ - 1], rounds - 1);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(40 * one, 30 * one);
    return verdict();
}
