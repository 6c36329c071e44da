// Fails if a block that only a variable refers to is collected.
import core.memory : GC;

__gshared int finalized;

class Held { ~this() { finalized++; } }

__gshared Held global;
Held threadLocal;

pragma(inline, false) void remember(Held first, Held second)
{
    global = first;
    threadLocal = second;
}

pragma(inline, false) void hold() { remember(new Held, new Held); }

pragma(inline, false) void wipeStack()
{
    import core.volatile : volatileStore;

    ulong[1024] words = void;
    foreach (ref word; words)
        volatileStore(&word, 0);
}

int main()
{
    hold();
    wipeStack();
    GC.collect();
    return finalized;
}
