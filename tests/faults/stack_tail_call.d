// A slot that is dead before a tail call must not undo it.
// RUN: %ldc --plugin=%plugin -O3 %s -of=%t && %t | grep -x ok
import core.stdc.stdio : printf;
__gshared long total;
pragma(inline, false) void note(const long[] all) { foreach (x; all) total += x + 1; }
pragma(inline, false) void even(long n) { if (!n) return; note(new long[n % 2 + 1]); odd(n - 1); }
pragma(inline, false) void odd(long n) { if (!n) return; note(new long[n % 2 + 1]); even(n - 1); }
void main(string[] args) { even(1_000_000 * args.length); printf(total == 1_500_000 ? "ok\n" : "bad\n"); }
