// Rule: whatever a thrown object can reach escapes, also from a pure callee that returns nothing.
// Aims at: rare-escape
import harness;

final class Rejected : Exception
{
    const(int)* culprit;
    this(const(int)* culprit) pure { super("rejected"); this.culprit = culprit; }
}

pragma(inline, false) void validate(const(int)* value) pure
{
    if (*value > 50)
        throw new Rejected(value);
}

pragma(inline, false) void subject(int value)
{
    validate(new int(value));
}

int main(string[] args)
{
    const one = cast(int) args.length;
    const(int)* culprit;
    try
        subject(77 * one);
    catch (Rejected e)
        culprit = e.culprit;
    recycleHeap();
    expect("value carried by the exception", culprit ? *culprit : -1, 77);
    return verdict();
}
