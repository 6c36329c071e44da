// The library is this file with -d-version=Lib. A thread that is older than the library calls into it.
// RUN: rm -rf %t.dir && mkdir %t.dir && cd %t.dir
// RUN: %ldc --plugin=%plugin -O3 -link-defaultlib-shared -shared -d-version=Lib %s -of=libsides.so
// RUN: %ldc --plugin=%plugin -O3 -link-defaultlib-shared %s -of=%t && %t | grep -x ok
version (Lib)
{
    enum sides = ["triangle": 3, "square": 4];
    extern(C) export int count(string name) { auto p = name in sides; return p ? *p : -1; }
}
else
{
    import core.memory, core.runtime, core.stdc.stdio, core.sync.semaphore, core.sys.posix.dlfcn, core.thread, core.volatile;
    extern(C) __gshared int function(string) count;
    __gshared void*[] junk;
    __gshared int wrong;
    pragma(inline, false) void wipe() { ulong[2048] a = void; foreach (ref x; a) volatileStore(&x, 0); }
    void main()
    {
        auto loaded = new Semaphore;
        auto worker = new Thread({
            loaded.wait();
            foreach (round; 0 .. 20)
            {
                wrong += count("square") != 4;
                wipe();
                GC.collect();
                foreach (size; [32, 96, 128]) foreach (i; 0 .. 300) junk ~= GC.calloc(size);
            }
        }).start();
        count = cast(typeof(count)) dlsym(Runtime.loadLibrary("./libsides.so"), "count");
        loaded.notify();
        worker.join();
        if (wrong) printf("wrong %d of 20\n", wrong); else puts("ok");
    }
}
