// A block that becomes registers is not free in a recursive function: they are spilled across the call.
// RUN: %ldc --plugin=%plugin -O3 %s -of=%t && %t | grep -x ok
import core.stdc.stdio : printf;
struct Registers { long[100] r; }
__gshared long[100] machine;
__gshared long unwound;
pragma(inline, false) void call(int depth)
{
    if (!depth) return;
    auto saved = new Registers; // on the heap, to keep the frame small
    static foreach (i; 0 .. 100) saved.r[i] = machine[i];
    machine[depth % 100] += depth;
    call(depth - 1);
    static foreach (i; 0 .. 100) machine[i] = saved.r[i];
    ++unwound;
}
void main(string[] args) { call(20_000 * cast(int) args.length); printf(unwound == 20_000 && machine[5] == 0 ? "ok\n" : "bad\n"); }
