// Rule: the runtime calls the body of a decoding `foreach`, so what the body keeps has escaped.
import harness;

__gshared int* kept;

pragma(inline, false) void subject(string text, int seed)
{
    auto cell = new int(seed + 40);
    foreach (dchar character; text)
        if (character == 'é')
            kept = cell;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject("café", one);
    recycleHeap();
    expect("value kept by the loop's body", *kept, 41);
    return verdict();
}
