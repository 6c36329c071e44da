// Local appends: text that is mostly short, and spills in 1 round of 256.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

pragma(inline, false) uint hash(const(char)[] text)
{
    uint result;
    foreach (letter; text)
        result = result * 31 + letter;
    return result;
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
    {
        char[] text;
        foreach (j; 0 .. i == 100 ? 400 : 6 + i % 6)
        {
            text ~= cast(char)('a' + j % 26);
            text ~= ", ";
        }
        total += hash(text);
    }
    return total;
}

int main() { return allocatesAtMost!hot(8192); }
