// Rule: a pointer loaded from a local object is any pointer that was stored there.
// The outer objects never escape (the callee's parameter is nocapture); the innermost does.
// Aims at: fixed
import harness;

final class Inner { int value; }
final class Middle { Inner[2] inner; }
final class Outer { Middle middle; }

__gshared Inner leaked;

pragma(inline, false) void pick(Outer outer, size_t which) { leaked = outer.middle.inner[which & 1]; }

pragma(inline, false) void subject(int seed, size_t which)
{
    auto outer = new Outer;
    outer.middle = new Middle;
    outer.middle.inner[0] = new Inner;
    outer.middle.inner[1] = new Inner;
    outer.middle.inner[0].value = seed + 1;
    outer.middle.inner[1].value = seed + 2;
    pick(outer, which);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(50 * one, one);
    recycleHeap();
    expect("innermost value", leaked.value, 52);
    return verdict();
}
