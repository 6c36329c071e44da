// A D library allocates on the program's collector. Unloading it finalises its objects and removes its roots.
//
// RUN: %ldc -shared -d-version=Library %s -of=%t.so
// RUN: %ldc -link-defaultlib-shared %s %S/Inputs/probe.d %collector -of=%t
// RUN: %t %t.so | FileCheck %s
// RUN: %t %t.so --DRT-gcopt=gc:drtopt-stress | FileCheck %s
// CHECK: ok
alias Make = extern (C) Object function(int* finalized);
alias Sum = extern (C) long function();

version (Library)
{
    class Guest
    {
        int* finalized;
        ~this() { ++*finalized; }
    }

    __gshared int[] global;
    int[] threadLocal;

    extern (C) export Object make(int* finalized)
    {
        global ~= 1;
        threadLocal ~= 2;
        auto guest = new Guest;
        guest.finalized = finalized;
        return guest;
    }

    extern (C) export long sum()
    {
        long total;
        foreach (value; global ~ threadLocal)
            total += value;
        return total;
    }
}
else
{
    import core.memory : GC;
    import core.runtime : Runtime;
    import core.stdc.stdio : puts;
    import core.sys.posix.dlfcn : dlsym;
    import core.sys.posix.sys.wait : waitpid;
    import core.sys.posix.unistd : _exit, fork;
    import probe;

    __gshared int finalized;

    void useOnce(string path)
    {
        finalized = 0;
        auto library = Runtime.loadLibrary(path);
        Object[] guests;
        foreach (_; 0 .. 100_000)
            guests ~= (cast(Make) dlsym(library, "make"))(&finalized);
        collect();
        assert(finalized == 0 && GC.sizeOf(cast(void*) guests[0]) == 32);
        assert((cast(Sum) dlsym(library, "sum"))() == 300_000);
        assert(Runtime.unloadLibrary(library));
        assert(finalized == guests.length);
        collect();
    }

    void main(string[] args)
    {
        assert(collectorName == "drtopt_gc.Collector");
        useOnce(args[1]);
        // The parent has marking threads by now, and the child has not.
        const child = fork();
        useOnce(args[1]);
        if (child == 0)
            _exit(0);
        int status;
        assert(waitpid(child, &status, 0) == child && status == 0);
        puts("ok");
    }
}
