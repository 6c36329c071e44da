// Rule: an array can leave its buffer while an exception passes, by a handler or a scope guard.
// Aims at: append-buffer
import harness;

__gshared int[] fromGuard, fromHandler;

pragma(inline, false) int produce(int i, int failAt)
{
    if (i == failAt)
        throw new Exception("stop");
    return i + 1;
}

pragma(inline, false) void guarded(int failAt)
{
    int[] array;
    scope (failure)
        fromGuard = array;
    foreach (i; 0 .. 1000)
        array ~= produce(i, failAt);
}

pragma(inline, false) void subject(int failAt)
{
    int[] array;
    try
        foreach (i; 0 .. 1000)
        {
            array ~= i + 1;
            if (i == failAt)
                guarded(failAt);
        }
    catch (Exception)
        fromHandler = array;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    foreach (failAt; [3, 700])
    {
        subject(failAt * one);
        recycleHeap();
        expect("guard: length", fromGuard.length, failAt);
        expect("guard: last", fromGuard[$ - 1], failAt);
        expect("handler: length", fromHandler.length, failAt + 1);
        expect("handler: last", fromHandler[$ - 1], failAt + 1);
    }
    return verdict();
}
