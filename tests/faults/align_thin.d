// A slot is as aligned as the heap block was, also for a callee that ThinLTO knows only by its fact.
// RUN: %drtopt ldc2 -O3 -mattr=+avx2 -flto=thin -c %S/Inputs/particles.d -of=%t.o
// RUN: %drtopt ldc2 -O3 -mattr=+avx2 -flto=thin -I%S/Inputs %s %t.o -of=%t && %t | grep -x ok
import core.stdc.stdio : printf;
import core.stdc.stdlib : alloca;
import particles;
pragma(inline, false) double once(double by) { return step(new Particle, by) + 1; }
pragma(inline, false) double shifted(size_t by) { printf("%.0s", cast(char*) alloca(by)); return once(by) - 2 * by; }
void main(string[] args) { printf(shifted(16 * args.length) + shifted(32 * args.length) == 2 ? "ok\n" : "bad\n"); }
