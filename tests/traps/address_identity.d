// Rule: objects that are alive together have different addresses, and the default toHash and
// opEquals expose them. A dead object's address may be reused; a key's or a kept one's may not.
// Aims at: alternate
import harness;

final class Token { long[12] unused; }

pragma(inline, false) bool same(const Object a, const Object b) { return a is b; }

pragma(inline, false) size_t subjectKeys(int count)
{
    bool[Object] seen;
    foreach (i; 0 .. count)
        seen[new Token] = true;
    return seen.length;
}

pragma(inline, false) int subjectCompare(int count)
{
    int repeats;
    Token kept;
    foreach (i; 0 .. count)
    {
        auto token = new Token; // never read or written, only compared
        repeats += same(token, kept);
        kept = token;
    }
    return repeats;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("distinct keys", subjectKeys(25 * one), 25);
    expect("objects identical to their predecessor", subjectCompare(25 * one), 0);
    return verdict();
}
