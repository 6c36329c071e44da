// Rule: promotion in a recursive function multiplies by the depth. The buffer is dead before the
// recursive call; 30,000 plain frames fit in 8 MB, 30,000 frames of 1 KB do not.
// Aims at: fixed
import harness;

final class Scratch { ubyte[1000] bytes; }

pragma(inline, false) int probe(Scratch scratch, size_t at)
{
    scratch.bytes[at % 1000] = 1;
    return scratch.bytes[(at + 1000) % 1000];
}

__gshared int unwound;

pragma(inline, false) int subject(int depth)
{
    if (depth == 0)
        return 0;
    const here = probe(new Scratch, depth);
    const below = subject(depth - 1);
    ++unwound;
    return here + below;
}

pragma(inline, false) int control(size_t at) { return probe(new Scratch, at); }

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("levels", subject(30_000 * one), 30_000);
    expect("frames unwound", unwound, 30_000);
    expect("control", control(one), 1);
    return verdict();
}
