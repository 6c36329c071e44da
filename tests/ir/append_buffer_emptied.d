// An array that was emptied by slicing is not null, also after it has moved to the heap.
// RUN: %ldc --plugin=%plugin -O3 %s -od=%t.objects -of=%t
// RUN: %t
__gshared int[] kept;

pragma(inline, false) void build(int count, size_t left, int[] more)
{
    int[] all;
    foreach (i; 0 .. count)
        all ~= i;
    all = all[0 .. left];
    all ~= more;
    kept = all;
}

int main(string[] arguments)
{
    build(cast(int) arguments.length + 2, arguments.length - 1, null);
    return kept is null;
}
