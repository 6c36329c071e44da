// Rule: the live result need not be the latest one: a round may drop its own and keep the old.
// Aims at: alternate
import harness;

pragma(inline, false) int first(const(int)[] array) { return array[0]; }

pragma(inline, false) int subject(const(int)[] scores, size_t width)
{
    auto best = new int[width];
    foreach (score; scores)
    {
        auto candidate = new int[width];
        candidate[0] = score;
        if (first(candidate) > first(best))
            best = candidate;
    }
    return first(best);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    static immutable scores = [3, 9, 1, 2, 4, 5];
    expect("best", subject(scores, 2 * one), 9);
    return verdict();
}
