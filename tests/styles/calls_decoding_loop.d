// Through calls: druntime decodes a string for `foreach`, and only calls the loop's body.
// RUN: %ldc --plugin=%plugin -O3 --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

long count(T)(T text, uint buckets)
{
    auto counts = new int[buckets];
    foreach (dchar character; text ~ "é")
        ++counts[character % $];
    foreach_reverse (at, dchar character; text)
        counts[0] += at;
    return counts[0];
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        total += count("naïve café"[0 .. $ - 2 * (i & 1)], 1 + i % 5);
    return total;
}

int main() { return allocatesAtMost!hot(0); }
