// Local appends: arrays that also use `reserve`, `assumeSafeAppend` and `.length`.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
// RUN: %ldc --plugin=%plugin -O2 -g --singleobj %s %S/support/meter.d %harness -of=%t && %t
// REQUIRES: ldc-1.42
import meter;

pragma(inline, false) long countDown(uint start)
{
    uint[] pending;
    if (!__ctfe)
        pending.reserve(8);
    pending ~= start;
    long total;
    while (pending.length)
    {
        const next = pending[$ - 1];
        pending.length--;
        if (!__ctfe)
            pending.assumeSafeAppend();
        total += next;
        foreach (i; 0 .. next / 2)
            pending ~= next - 2;
    }
    return total;
}

pragma(inline, false) long padded(uint count)
{
    char[] text;
    foreach (i; 0 .. count)
    {
        text.length += 2;
        text[$ - 1] = 'a';
    }
    return text[0] + text[$ - 1];
}

long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        total += countDown(i % 8) + padded(1 + i % 40);
    return total;
}

int main() { return allocatesAtMost!hot(0); }
