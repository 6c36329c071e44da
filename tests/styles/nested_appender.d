// Nested blocks: an Appender's header goes, while its buffer is kept.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;
import std.array : appender;

__gshared int[] kept;

pragma(inline, false) int[] squares(int first)
{
    auto result = appender!(int[]);
    result.reserve(3);
    foreach (i; first .. first + 3)
        result.put(i * i);
    return result[];
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
    {
        auto values = squares(i);
        if (!__ctfe)
            kept = values;
        total += values[2];
    }
    return total;
}

// Each round takes a header and a buffer, of 32 bytes each.
int main() { return allocatesAtMost!hot(256 * 32); }
