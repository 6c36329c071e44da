// Rule: GC_malloc clears its block at each execution, whatever its size.

// RUN: env DRTOPT=verify-each %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
// RUN: env DRTOPT=check %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
#include "support/harness.h"

NOINLINE long sumThenDirty(long *cells, size_t count) {
  long total = 0;
  for (size_t i = 0; i < count; ++i) {
    total += cells[i];
    cells[i] = -1;
  }
  return total;
}

NOINLINE long subject(size_t rounds) {
  long total = 0;
  for (size_t count = 0; count < rounds; ++count) {
    total += sumThenDirty(GC_malloc(6 * sizeof(long)), 6);
    total += sumThenDirty(GC_malloc(count * sizeof(long)), count);
  }
  return total;
}

int main(int argc, char **argv) {
  GC_INIT();
  scrubStack();
  expect("sum of fresh blocks", subject((size_t)argc * 300), 0);
  return verdict();
}
