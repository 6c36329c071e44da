// Rare escapes: a token leaves only in an exception, in 1 round of 256. Without -release.
// RUN: %ldc --plugin=%plugin -O2 --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

struct Token { int position; int[10] text; }

final class Rejected : Exception
{
    Token* token;
    this(Token* token) { super("rejected"); this.token = token; }
}

pragma(inline, false) int weigh(const(Token)* token) { return token.position + token.text[3]; }

pragma(inline, false) int parse(int position)
{
    auto token = new Token(position);
    token.text[] = position % 5;
    const weight = weigh(token);
    if (position == 200)
        throw new Rejected(token);
    return weight;
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
    {
        try
            total += parse(i);
        catch (Rejected rejected)
            total -= rejected.token.position;
    }
    return total;
}

// Room for the exception and its stack trace.
int main() { return allocatesAtMost!hot(2048); }
