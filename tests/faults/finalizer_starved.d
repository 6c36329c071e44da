// A loop that leaves closing its files to finalisers keeps the garbage that makes the collector run.
// RUN: %ldc --plugin=%plugin -O3 %s -of=%t && %t | grep -x ok
import core.stdc.stdio;
import core.sys.posix.sys.resource;

final class Source
{
    FILE* file;
    this() { file = fopen("/proc/self/stat", "r"); }
    ~this() { if (file) fclose(file); }
}
pragma(inline, false) size_t load(Source source)
{
    auto buffer = new ubyte[65_536];
    return fread(buffer.ptr, 1, buffer.length, source.file);
}
void main()
{
    rlimit limit; getrlimit(RLIMIT_NOFILE, &limit); limit.rlim_cur = 1024; setrlimit(RLIMIT_NOFILE, &limit); // the usual default
    foreach (i; 0 .. 20_000)
    {
        auto source = new Source;
        if (!source.file) { printf("out of descriptors at file %d\n", i); return; }
        load(source);
    }
    printf("ok\n");
}
