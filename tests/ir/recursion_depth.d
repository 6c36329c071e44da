// A recursion through each of these rewrites gets at least 90% as deep as without the plugin.
// DEFINE: %{flags} =
// DEFINE: %{oracle} = %ldc_lld --disable-d-passes %{flags} %s -of=%t.oracle && %t.oracle > %t.bytes
// DEFINE: %{flag} = env DRTOPT=stats %ldc_lld --plugin=%plugin -L--load-pass-plugin=%plugin %{flags} %s -of=%t 2> %t.stats
// DEFINE: %{check} = xargs %t < %t.bytes
// REDEFINE: %{flags} = -O3 -release
// RUN: %{oracle} && %{flag} && %{check}
// RUN: FileCheck %s < %t.stats
// RUN: %drtopt ldc2 %{flags} %s -of=%t && %{check}
// REDEFINE: %{flags} = -O3 -release -flto=full
// RUN: %{oracle} && %{flag} && %{check}
// REDEFINE: %{flags} = -Oz
// RUN: %{oracle} && %{flag} && %{check}
// CHECK-DAG: callee-buffer
// CHECK-DAG: decode-loop
// CHECK-DAG: first-byte
// CHECK-DAG: hash-once
// CHECK-DAG: local-table
// CHECK-DAG: lookup
// CHECK-DAG: matrices
// CHECK-DAG: put-ascii
// CHECK-DAG: specialize
// CHECK-DAG: string-switch
import core.stdc.stdio : printf;
import core.stdc.stdlib : atol;
import std.algorithm.searching : find;
import std.array : Appender;
import std.meta : AliasSeq;

__gshared size_t bottom;
__gshared string[] words;
__gshared int[string] first, second;
__gshared Appender!string output;
__gshared int sink;

/// Its variables are no part of the recursion, unless it is inlined into its only caller.
int helper(string text, int depth)
{
    int[100] counts;
    static foreach (i; 0 .. 40)
        counts[(depth * i + text[i % $]) % $] += sum(counts[0 .. i]);
    return counts[depth % $];
}

pragma(inline, false):

int atBottom() { int here; bottom = cast(size_t) &here; return 1; }
int sum(const int[] all) { int total; foreach (one; all) total += one; return total; }
void push(ref int[] all, int one) { all ~= one; }
void twice(scope void delegate(int) action) { for (int i; i < words.length; i++) action(i); }

/// The next level, which is no tail call.
pragma(inline, true) int next(alias walk)(string text, int depth) { return depth ? depth ^ walk(text, depth - 1) / 3 : atBottom(); }

int decoding(string text, int depth)
{
    int total;
    foreach (i, dchar c; text)
        total += c ^ (depth ? decoding(text, depth - 1) : atBottom());
    return total;
}

int switching(string text, int depth)
{
    switch (text)
    {
        case "if", "else": return 0;
        case "ñ": return next!switching(text, depth);
        default: return 2;
    }
}

int comparing(string text, int depth) { return text != words[1] ? 0 : next!comparing(text, depth); }
int searching(string text, int depth) { return text.find('a').length ? 0 : next!searching(text, depth); }
int putting(string text, int depth) { output.put(cast(dchar) depth); return next!putting(text, depth); }
int constantKey(string text, int depth) { return "key" in first ? 0 : next!constantKey(text, depth); }
int twoTables(string text, int depth) { return text in first || text in second ? 0 : next!twoTables(text, depth); }
int twoLookups(string text, int depth)
{
    auto table = first;
    if (auto found = text in table)
        return ++*found + table[text];
    return next!twoLookups(text, depth);
}
int matrix(string text, int depth) { sink += sum(new int[][](2, depth)[1]); return next!matrix(text, depth); }
int helped(string text, int depth) { sink += helper(text, depth); return next!helped(text, depth); }

int tally(string text, int depth)
{
    int[int] seen;
    foreach (c; text)
        ++seen[c];
    sink += seen.length;
    return next!tally(text, depth);
}

int emptyTable(string text, int depth)
{
    int[int] none;
    none.remove(depth);
    return next!emptyTable(text, depth);
}

int pushing(string text, int depth)
{
    int[] all;
    push(all, depth);
    sink += sum(all);
    return next!pushing(text, depth);
}

int calledBack(string text, int depth)
{
    int total;
    twice((i) { total += i ? 0 : next!calledBack(text, depth); });
    return total;
}

/// Controls, in no recursion.
int hashesOnce(string text) { return text in first || text in second; }
int pushesOnce(int one) { int[] all; push(all, one); return sum(all); }

int main(string[] args)
{
    words ~= ["ñ", "ñ".idup];
    first["one"] = second["two"] = 1;
    sink = hashesOnce(words[0]) + pushesOnce(sink);
    int failures;
    foreach (index, walk; AliasSeq!(decoding, switching, comparing, searching, putting, constantKey, twoTables, twoLookups,
        matrix, helped, tally, emptyTable, pushing, calledBack))
    {
        sink += walk(words[0], 10);
        const shallow = bottom;
        sink += walk(words[0], 110);
        const bytes = shallow - bottom;
        if (args.length == 1)
            printf("%zu\n", bytes);
        else if (bytes == 0 || 9 * bytes > 10 * atol((args[1 + index] ~ '\0').ptr))
            failures += printf("%s takes %zu bytes, not %s\n", __traits(identifier, walk).ptr, bytes, (args[1 + index] ~ '\0').ptr);
    }
    return failures != 0;
}
