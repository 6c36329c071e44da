// Returned blocks: the string from `to!string`, read and dropped.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;
import std.conv : to;

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        foreach (digit; to!string(i * 7919L))
            total += digit - '0';
    return total;
}

int main() { return allocatesAtMost!hot(0); }
