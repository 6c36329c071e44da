// Run-time sizes: `~`, `.dup` and `.length =` in a struct's methods, without -release.
// RUN: %ldc --plugin=%plugin -O2 --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

struct Path
{
    string folder;

    pragma(inline, false) uint hashWith(string file) const
    {
        uint hash;
        foreach (letter; folder ~ '/' ~ file)
            hash = hash * 31 + letter;
        return hash;
    }

    pragma(inline, false) int changesWhenReversed() const
    {
        auto copy = folder.dup;
        foreach (i, letter; folder)
            copy[$ - 1 - i] = letter;
        int[] changed;
        changed.length = folder.length;
        foreach (i, letter; copy)
            changed[i / 2] += letter != folder[i];
        return changed[0] + changed[1];
    }
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
    {
        const path = Path("source/abba"[i % 8 .. $]);
        total += path.hashWith("module.d"[0 .. i % 9]) + path.changesWhenReversed();
    }
    return total;
}

int main() { return allocatesAtMost!hot(0); }
