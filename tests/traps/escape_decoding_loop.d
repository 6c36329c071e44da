// Rule: the runtime calls the body of a decoding `foreach`, so what the body keeps has escaped.
// Aims at: fixed
import harness;

__gshared int* kept;

pragma(inline, false) void subject(string text, int seed)
{
    auto cell = new int(seed + 40);
    foreach (dchar character; text)
        if (character == 'é')
            kept = cell;
}

pragma(inline, false) int peek(const(int)* cell) { return *cell; }

pragma(inline, false) int control(string text, int seed)
{
    auto cell = new int(seed + 40);
    foreach (dchar character; text)
        *cell += character == 'é';
    return peek(cell);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject("café", one);
    recycleHeap();
    expect("value kept by the loop's body", *kept, 41);
    expect("control", control("café", one), 42);
    return verdict();
}
