// Rule: the linker may keep another module's copy of a template, compiled with other versions.
// Either copy may run, but one that keeps its argument must be given a block that lasts.
// Aims at: fixed
// RUN: %ldc -O2 -betterC -d-version=Keep -c %s -of=%t.keep.o
// RUN: %ldc -O2 --plugin=%plugin --singleobj -c %s %harness -of=%t.main.o
// RUN: %ldc %t.keep.o %t.main.o -of=%t.both
// RUN: %t.both | diff - %S/support/ok.txt

pragma(inline, false) int observe(T)(T* value, T** log)
{
    version (Keep)
        *log = value;
    return *value;
}

version (Keep)
    extern (C) int instantiate(int* value, int** log) { return observe(value, log); }
else:

import harness;

__gshared int* kept;

pragma(inline, false) int subject(int seed) { return observe(new int(seed + 8), &kept); }

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("result", subject(one), 9);
    recycleHeap();
    expect("kept nothing, or a block that is intact", kept is null || *kept == 9, true);
    return verdict();
}
