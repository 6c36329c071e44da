// The traps beside this file mean something only if the plugin does promote Boehm's blocks.

// RUN: env DRTOPT=verify-each %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
// RUN: env DRTOPT=check %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
#include "support/harness.h"

NOINLINE long fill(long *cells, size_t count) {
  for (size_t i = 0; i < count; ++i)
    cells[i] = (long)i;
  return cells[count - 1];
}

NOINLINE long subject(size_t rounds) {
  long total = 0;
  for (size_t i = 0; i < rounds; ++i) {
    const size_t count = 1 + i % 4;
    total += fill(GC_malloc(4 * sizeof(long)), 4);
    total += fill(GC_malloc_atomic(count * sizeof(long)), count);
  }
  return total;
}

int main(int argc, char **argv) {
  GC_INIT();
  const size_t before = GC_get_total_bytes();
  expect("total", subject((size_t)argc * 1000), 4500);
  expect("bytes allocated", (long)(GC_get_total_bytes() - before), 0);
  return verdict();
}
