import ldc.attributes : weak;

const(long)[] kept;

pragma(inline, false) long sum(const long[] values)
{
    long total;
    foreach (value; values)
        total += value;
    return total;
}

pragma(inline, false) long keep(const long[] values)
{
    kept = values;
    return sum(values);
}

// Only borrows, unlike the one in replacement.d that the linker prefers.
pragma(inline, false) extern (C) @weak long replaceable(const long[] values) { return sum(values); }
