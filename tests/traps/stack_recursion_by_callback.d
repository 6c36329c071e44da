// Rule: a function also recurses when code that is out of sight calls it back, as druntime does with the body of a
// decoding `foreach`. 15,000 plain levels fit in 8 MB, but not with 1 KB more in each.
// Aims at: fixed
import harness;

final class Scratch { ubyte[1000] bytes; }

pragma(inline, false) int probe(Scratch scratch, size_t at)
{
    scratch.bytes[at % 1000] = 1;
    return scratch.bytes[(at + 1000) % 1000];
}

pragma(inline, false) int subject(string text, int depth)
{
    int levels = probe(new Scratch, depth);
    foreach (dchar character; text)
        if (depth > 1)
            levels += subject(text, depth - 1);
    return levels;
}

pragma(inline, false) int control(size_t at) { return probe(new Scratch, at); }

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("levels", subject("é", 15_000 * one), 15_000);
    expect("control", control(one), 1);
    return verdict();
}
