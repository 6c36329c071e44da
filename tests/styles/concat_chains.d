// Chains of `~` and copies of a fresh block allocate once, however long the operands are.
// RUN: %ldc --plugin=%plugin -O3 -g --singleobj %s %harness -of=%t && %t
import core.memory : GC;
import harness;

pragma(inline, false) string chain(string a, string b, char c)
{
    auto first = a ~ b;
    auto second = c ~ first;
    return second ~ a;
}

pragma(inline, false) string copied(char[] a, string b) { return (a ~ b).idup; }

pragma(inline, false) string copiedLater(char[] a, string b)
{
    auto joined = a ~ b;
    return joined.idup;
}

pragma(inline, false) void appended(ref string sink, string a, string b)
{
    auto joined = a ~ b;
    sink ~= joined ~ a;
}

pragma(inline, false) string changedBetween(char[] a, string b)
{
    auto first = a ~ b;
    a[0] = '!';
    return (first ~ a).idup;
}

pragma(inline, false) size_t usedTwice(char[] a, string b)
{
    auto first = a ~ b;
    auto copy = first.dup;
    first[0] = '!';
    return copy[0] + first[0];
}

void expectOnce(const(char)* what, string delegate() make, string wanted)
{
    const before = GC.allocatedInCurrentThread;
    const made = make();
    expect(what, GC.allocatedInCurrentThread - before <= GC.sizeOf(GC.addrOf(made.ptr)), 1);
    expect(what, made == wanted, 1);
}

int main()
{
    auto a = new char[300], b = new char[200].idup;
    a[] = 'a';
    const text = a.idup;
    expectOnce("chain", () => chain(text, b, 'c'), 'c' ~ text ~ b ~ text);
    expectOnce("copied", () => copied(a, b), text ~ b);
    expectOnce("copied later", () => copiedLater(a, b), text ~ b);
    expectOnce("appended", () { string sink; appended(sink, text, b); return sink; }, text ~ b ~ text);
    expect("empty", chain(null, null, 'c') == "c" && copied(null, null) is null, 1);
    expect("used twice", usedTwice(a, b), 'a' + '!');
    expect("changed between", changedBetween(a, b) == text ~ b ~ a, 1);
    return verdict();
}
