// Without druntime a program defines the hooks that it needs, and those are the ones that run.
// RUN: %ldc --plugin=%plugin -O3 -betterC %s -od=%t.objects -of=%t
// RUN: %t
__gshared size_t copied;

extern (C) pragma(inline, false) void _d_array_slice_copy(void* to, size_t, void* from, size_t length, size_t size)
{
    import core.stdc.string : memmove;

    copied += length;
    memmove(to, from, length * size);
}

pragma(inline, false) void copy(int[] to, const int[] from) { to[] = from[]; }

extern (C) int main()
{
    int[3] from = [1, 2, 3], to;
    copy(to, from);
    return to[2] != 3 || copied != 3;
}
