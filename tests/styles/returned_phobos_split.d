// Returned blocks: the results of `split`, `format` and `text`, which are an Appender's buffer.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj -allinst %s %S/support/meter.d %harness -of=%t && %t
// RUN: %ldc --plugin=%plugin -O2 -g --singleobj -allinst %s %S/support/meter.d %harness -of=%t && %t
import meter;
import std.algorithm : filter;
import std.array : array, split;
import std.conv : text;
import std.format : format;
import std.range : iota;

enum line = "one two,three four,five";

pragma(inline, false) long words(uint i) { return line[i % 7 .. $].split[$ - 2].length; }
pragma(inline, false) long fields(uint i) { return line[i % 9 .. $].split(",")[0].length; }
pragma(inline, false) long formatted(uint i) { return format("%s=%05d", line[0 .. i % 20], i)[$ - 1]; }
pragma(inline, false) long joined(uint i) { return text(i, ':', line)[1]; }
pragma(inline, false) long filtered(uint i) { return iota(20 + i % 30).filter!(x => x % 3).array[$ - 1]; }

long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        total += words(i) + fields(i) + formatted(i) + joined(i) + filtered(i);
    return total;
}

int main() { return allocatesAtMost!hot(0); }
