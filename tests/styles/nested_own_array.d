// Local objects that hold a slice of their own inline array.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

pragma(inline, false) long sum(T)(const T[] all) { long total; foreach (one; all) total += one; return total; }

final class Small(T)
{
    T[12] room;
    T[] used;

    this() { used = room[0 .. 0]; }
    pragma(inline, false) void put(T one) { used = room[0 .. used.length + 1]; used[$ - 1] = one; }
}

pragma(inline, false) long filled(T)(uint seed)
{
    auto small = new Small!T;
    foreach (i; 0 .. seed % 12)
        small.put(cast(T)(seed + i));
    return sum(small.used);
}

long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        total += filled!long(i) + filled!int(i) + filled!char(i);
    return total;
}

int main() { return allocatesAtMost!hot(0); }
