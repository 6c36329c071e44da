// Rule: a promoted block may hold the only references to other blocks, whatever its size.

// RUN: env DRTOPT=verify-each %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
// RUN: env DRTOPT=check %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
#include "support/harness.h"

NOINLINE long *heapLong(long value) {
  static long *volatile last;
  long *block = GC_malloc_atomic(sizeof *block);
  *block = value;
  last = block;
  last = NULL;
  return block;
}

NOINLINE long sum(long **items, size_t count) {
  long total = 0;
  for (size_t i = 0; i < count; ++i)
    total += *items[i];
  return total;
}

NOINLINE long subject(size_t count) {
  long **fixed = GC_malloc(3 * sizeof *fixed);
  long **sized = GC_malloc(count * sizeof *sized);
  for (size_t i = 0; i < 3; ++i)
    fixed[i] = heapLong(1000);
  for (size_t i = 0; i < count; ++i)
    sized[i] = heapLong(1);
  recycleHeap();
  return sum(fixed, 3) + sum(sized, count);
}

int main(int argc, char **argv) {
  GC_INIT();
  expect("small", subject((size_t)argc * 5), 3005);
  expect("large", subject((size_t)argc * 20000), 23000);
  return verdict();
}
