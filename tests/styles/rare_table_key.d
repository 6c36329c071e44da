// Rare escapes: a key that a table keeps only the first time, whether it is an expression, a variable or an argument.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
// RUN: %ldc --plugin=%plugin -O2 -g --singleobj %s %S/support/meter.d %harness -of=%t && %t
// REQUIRES: ldc-1.42
import meter;
import std.conv : to;

static immutable words = ["one", "two", "three"];

pragma(inline, false) long count(ref long[string] counts, uint i) { return ++counts[words[i % 3] ~ "s"]; }

pragma(inline, false) long cached(ref long[string] cache, uint i)
{
    auto key = (10 + i % 3).to!string;
    if (auto known = key in cache)
        return *known;
    cache[key] = i;
    return -1;
}

pragma(inline, false) long remember(ref long[string] cache, string key)
{
    if (auto known = key in cache)
        return *known;
    return cache[key] = key.length;
}

pragma(inline, false) long spelled(ref long[string] counts, uint i)
{
    string word;
    foreach (letter; words[i % 3])
        word ~= cast(char) (letter - 32);
    return ++counts[word];
}

pragma(inline, false) long hot(uint rounds)
{
    long[string] table;
    long total;
    foreach (i; 0 .. rounds)
        total += count(table, i) + cached(table, i) + remember(table, words[i % 3] ~ "?") + spelled(table, i);
    return total;
}

// The table with its twelve entries, where each round would take four keys.
int main() { return allocatesAtMost!hot(2048); }
