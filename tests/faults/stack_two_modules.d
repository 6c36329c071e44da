// A recursion through another object gets 10,000 deep on the default stack of 8 MB.
// RUN: %ldc --plugin=%plugin -O3 -I%S -c %S/Inputs/terms.d -of=%t.o
// RUN: %ldc --plugin=%plugin -O3 -I%S/Inputs %s %t.o -of=%t && %t | grep -x ok
module stack_two_modules;
import core.stdc.stdio : printf;
import terms;
pragma(inline, false) long sum(const long[] a, const long[] b) { long t; foreach (x; a) t += x; foreach (x; b) t += x; return t; }
long expression(int depth)
{
    if (!depth) return 0;
    auto left = new long[depth % 64 + 1], right = new long[depth % 60 + 1];
    return sum(left, right) + term(depth - 1);
}
void main() { printf(expression(10_000) == 10_000 ? "ok\n" : "bad\n"); }
