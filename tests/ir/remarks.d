// Each site has one remark, at its line. That of a kept site gives the whole path with its places.
// RUN: %ldc --plugin=%plugin -O2 -release %save_ldc_remarks -c %s -of=%t.o
// RUN: %check_remarks
extern (C):

struct Box { int* item; }
__gshared Box* latest;

pragma(inline, false) void publish(Box* box)
{
    latest = box;
}

pragma(inline, false) void forward(Box* box)
{
    publish(box);
}

// REMARK: => long_way:[[#LINE:@LINE + 8]] escapes: kept on the heap: it escapes:
// REMARK-SAME: stored in memory at {{.*}}remarks.d:[[#LINE + 2]]:{{[0-9]+}},
// REMARK-SAME: then passed to forward at {{.*}}remarks.d:[[#LINE + 3]]:{{[0-9]+}},
// REMARK-SAME: then passed to publish at {{.*}}remarks.d:[[#@LINE - 6]]:{{[0-9]+}},
// REMARK-SAME: then stored in the global latest at {{.*}}remarks.d:[[#@LINE - 12]]:
// REMARK: => long_way:[[#LINE + 1]] escapes:
void long_way()
{
    auto item = new int;
    auto box = new Box;
    box.item = item;
    forward(box);
}

pragma(inline, false) int first(int[] all) { return all[0]; }

// REMARK: => promoted:[[#@LINE + 1]] fixed: promoted to the stack (12 bytes)
int promoted(int x) { return first([x, x, x]); }

// REMARK: => returned:[[#@LINE + 1]] outlives-function: {{.*}}returned
int[] returned(size_t n) { return new int[n]; }

struct Handle { int descriptor; ~this() { latest = null; } }

// REMARK: => finalized:[[#@LINE + 1]] finalizer:
int finalized(size_t i) { return (new Handle[4])[i].descriptor; }

// REMARK: => inserted:[[#@LINE + 1]] outlives-function: {{.*}}put in an associative array
void inserted(ref int[int] table) { table[1] = 2; }
