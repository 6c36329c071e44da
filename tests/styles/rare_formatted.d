// A formatted string that is only sometimes kept.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;
import std.format : format;

string longest;

pragma(inline, false) long label(uint number)
{
    const text = format("item %d of %d", number, 256);
    if (!__ctfe && text.length > longest.length)
        longest = text;
    return text.length + text[5];
}

long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        total += label(i);
    return total + (__ctfe || longest == "item 100 of 256");
}

int main() { return allocatesAtMost!hot(48); }
