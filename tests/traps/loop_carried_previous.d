// Rule: a site in a loop may share one slot only if no earlier result is live when it runs again.
// Here the earlier result comes round the back edge in a phi.
// Aims at: alternate
import harness;

pragma(inline, false) long subject(int rounds)
{
    long gaps;
    int* before = new int(0);
    foreach (i; 1 .. rounds + 1)
    {
        int* now = new int(i * i);
        gaps += *now - *before;
        before = now;
    }
    return gaps;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("sum of gaps", subject(40 * one), 1600);
    return verdict();
}
