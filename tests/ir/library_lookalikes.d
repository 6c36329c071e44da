// The rewrites of library code leave alone what only looks like it.
// DEFINE: %{log} = rm -f %t.log && touch %t.log && env DRTOPT=log=%t.log %ldc --plugin=%plugin -O2 -release -c %s -of=%t.o
// RUN: %{log} && not grep -P '\t(put-ascii|inline-hash|short-find|slow-paths(?!.*3std))\t' %t.log
// RUN: %{log} -d-version=Control
// RUN: grep -q put-ascii %t.log && grep -q inline-hash %t.log && grep -q 'slow-paths.*resize' %t.log && grep -q short-find %t.log
import core.stdc.string : memchr;
import std.algorithm.searching : find;
import std.array : Appender;

// Its elements are no bytes.
void wide(ref Appender!wstring text, dchar c) { text.put(c); }

// It is no table's hash, and has a seed.
size_t hash(string text, size_t seed) { return hashOf(text, seed); }

struct Own
{
    size_t size;
    void resize(size_t to) { size = to; }
    void decodeImpl() { resize(1); }
}

const(void)* search(const char* text, size_t most) { return memchr(text, 'a', most); }

version (Control)
{
    void narrow(ref Appender!string text, dchar c) { text.put(c); }
    void insert(ref int[string] table, string key) { table[key] = 1; }
    size_t rest(ubyte[] all) { return all.find(ubyte(1)).length; }
}
