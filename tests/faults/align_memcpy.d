// A slot is as aligned as the heap block was. The back end makes aligned vector moves from memcpy and memset too.
// RUN: %ldc --plugin=%plugin -O3 -mattr=+avx2 %s -of=%t && %t | grep -x ok
import core.simd;
import core.stdc.stdio : printf;
import core.stdc.stdlib : alloca;
struct Particle { double4 position = 0, speed = 0; }
__gshared Particle origin;
pragma(inline, false) void load(Particle* p) { *p = origin; }
pragma(inline, false) void stop(Particle* p) { p.position = 0; p.speed = 0; }
pragma(inline, false) void scale(Particle* p, double by) { foreach (i; 0 .. 4) p.position.array[i] *= by; }
pragma(inline, false) double once(long x) { auto p = new Particle; stop(p); load(p); scale(p, x); return p.position.array[1]; }
pragma(inline, false) double shifted(size_t by) { printf("%.0s", cast(char*) alloca(by)); return once(by) / by; }
void main(string[] args) { origin.position.array[1] = 1; const t = shifted(16 * args.length) + shifted(32 * args.length); if (t == 2) printf("ok\n"); else printf("%g\n", t); }
