// Rule: a run-time-sized site in a loop must give its stack space back every round.
// Each block is small; together they are far larger than any stack.
// Aims at: sized
import harness;

pragma(inline, false) long subject(int rounds, uint salt)
{
    long total;
    foreach (uint i; 0 .. rounds)
    {
        auto scratch = new ubyte[((i * salt) & 255) | 256];
        scratch[i & 255] = 2;
        total += scratch[(i * salt) & 255];
    }
    return total;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("total", subject(400_000 * one, one), 800_000);
    return verdict();
}
