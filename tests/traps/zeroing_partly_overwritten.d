// Rule: zeroing stays unless every element is written before any is read.
// Aims at: zeroing
import harness;

__gshared int[] kept;

pragma(inline, false) void allButLast(size_t length)
{
    auto array = new int[length];
    array[0 .. $ - 1] = 1;
    kept = array;
}

pragma(inline, false) void everyOther(size_t length)
{
    auto array = new int[length];
    for (size_t i; i < length; i += 2)
        array[i] = 1;
    kept = array;
}

pragma(inline, false) void readsAhead(size_t length)
{
    auto array = new int[length];
    foreach (i; 0 .. length)
        array[i] = array[(i + 1) % length] + 1;
    kept = array;
}

pragma(inline, false) void stopsEarly(size_t length)
{
    auto array = new int[length];
    foreach (i, ref element; array)
    {
        if (i * i > length)
            break;
        element = 1;
    }
    kept = array;
}

pragma(inline, false) long sumAfter(void function(size_t) subject, size_t length)
{
    import core.memory : GC;

    // Leave dirty blocks of this size and kind for the subject to get.
    foreach (i; 0 .. 512)
    {
        kept = new int[length];
        kept[] = -77;
    }
    GC.collect();
    subject(length);
    long total;
    foreach (value; kept)
        total += value;
    return total;
}

pragma(inline, false) int control(const(int)[] from)
{
    auto array = new int[from.length];
    array[] = from[];
    kept = array;
    return kept[$ - 1];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("all but the last", sumAfter(&allButLast, 20 * one), 19);
    expect("every other", sumAfter(&everyOther, 20 * one), 10);
    expect("reads ahead", sumAfter(&readsAhead, 20 * one), 21);
    expect("stops early", sumAfter(&stopsEarly, 20 * one), 5);
    expect("control", control([1, 2, 3]), 3);
    return verdict();
}
