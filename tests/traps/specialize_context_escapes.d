// Rule: a delegate that is only called can still let its own frame out, or what it is passed.
// Aims at: specialize
import harness;

__gshared int* keptVariable, keptArgument;
__gshared int delegate() keptClosure;

pragma(inline, false) void call(void delegate() action) { action(); }
pragma(inline, false) void callWithBlock(void delegate(int*) action, int value) { action(new int(value)); }

pragma(inline, false) void leaksVariable(int value) { call({ keptVariable = &value; }); }
pragma(inline, false) void leaksClosure(int value) { call({ keptClosure = () => value; }); }

pragma(inline, false) int leaksArgument(int value)
{
    int seen;
    callWithBlock((block) { keptArgument = block; }, value);
    callWithBlock((block) { seen = *block; }, value + 1);
    return seen;
}

pragma(inline, false) void times(int rounds, void delegate(int) action)
{
    foreach (i; 0 .. rounds)
        action(i);
}

pragma(inline, false) int control(int rounds)
{
    int total;
    times(rounds, (i) { total += i; });
    return total;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    leaksVariable(one + 1);
    leaksClosure(one + 2);
    expect("borrowed", leaksArgument(one + 3), 5);
    recycleHeap();
    expect("captured variable", *keptVariable, 2);
    expect("inner closure", keptClosure(), 3);
    expect("argument", *keptArgument, 4);
    expect("control", control(5 * one), 10);
    return verdict();
}
