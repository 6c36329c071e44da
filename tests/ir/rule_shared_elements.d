// Another thread may append to an array of shared elements, so none of its room is claimed ahead.
// RUN: %ldc --plugin=%plugin -O2 -release %save_ldc_remarks -c %s -of=%t.o
// RUN: %print_remarks | grep -E ' append-[a-z]+:' | FileCheck %s --check-prefix=REMARK --implicit-check-not='=>'
extern (C):

struct Pair
{
    int first, second;
}

void unshared_structs(ref Pair[] all, int count)
{
    // REMARK: => unshared_structs:[[#@LINE + 2]] append-loop:
    foreach (i; 0 .. count)
        all ~= Pair(i, i);
}

void shared_structs(ref shared(Pair)[] all, int count)
{
    foreach (i; 0 .. count)
        all ~= shared Pair(i, i);
}

void shared_numbers(ref shared(int)[] all, int count)
{
    foreach (i; 0 .. count)
        all ~= i;
}
