// Rule: GC_free must never get a stack address, and must still free the collector's blocks when a
// call site sees both kinds.

// RUN: env DRTOPT=verify-each %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
// RUN: env DRTOPT=check %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
#include "support/harness.h"

NOINLINE void release(void *block) { GC_free(block); }

NOINLINE long fill(long *cells, size_t count) {
  for (size_t i = 0; i < count; ++i)
    cells[i] = (long)i;
  return cells[count - 1];
}

NOINLINE long subject(size_t count) {
  long *direct = GC_malloc(4 * sizeof(long));
  long *viaCallee = GC_malloc(4 * sizeof(long));
  long *anySize = GC_malloc_atomic(count * sizeof(long));
  long total = fill(direct, 4) + fill(viaCallee, 4) + fill(anySize, count);
  GC_free(direct);
  release(viaCallee);
  GC_free(anySize);
  return total;
}

int main(int argc, char **argv) {
  GC_INIT();
  GC_disable();
  const size_t before = GC_get_memory_use();
  for (int i = 0; i < 50; ++i) {
    expect("small", subject((size_t)argc * 3), 8);
    expect("large", subject((size_t)argc * 20000), 20005);
  }
  expect("large blocks were freed", GC_get_memory_use() - before < 1000000, 1);
  return verdict();
}
