// A field of a live object keeps its referent alive, even if the field is never read.
// RUN: %ldc --plugin=%plugin -O3 %s -of=%t && %t | grep -x ok
import std.mmfile : MmFile;
import std.stdio : writeln;
import std.conv : to;

final class Reader
{
    MmFile file; // keeps `bytes` mapped
    const(ubyte)[] bytes;
    size_t at;
    this(MmFile f) { file = f; bytes = cast(const(ubyte)[]) f[]; }
    bool empty() { return at == bytes.length; }
    ubyte next() { return bytes[at++]; }
}
__gshared string last;
void main()
{
    auto reader = new Reader(new MmFile(null, MmFile.Mode.readWriteNew, 1 << 20, null));
    long total;
    while (!reader.empty) { total += reader.next(); last = total.to!string ~ " so far"; }
    writeln(total == 0 ? "ok" : "bad");
}
