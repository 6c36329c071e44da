// Rule: a block is aligned for any type, even an atomic one of odd size, and GC_memalign's for
// more.

// RUN: env DRTOPT=verify-each %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
// RUN: env DRTOPT=check %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
#include "support/harness.h"

// An aligned vector store faults on a misaligned address.
typedef long Wide __attribute__((vector_size(16)));

NOINLINE long store(void *block, long value) {
  *(volatile Wide *)block = (Wide){value, value};
  return ((long *)block)[1];
}

NOINLINE long lowBits(const void *block) { return (long)((size_t)block % 64); }

NOINLINE void subject(int seed) {
  void *first = GC_malloc_atomic(17);
  void *second = GC_malloc_atomic(19);
  void *third = GC_malloc(16 + (size_t)seed);
  expect("stores", store(first, seed) + store(second, 2) + store(third, 3), 6);
  expect("GC_memalign", lowBits(GC_memalign(64, 24)), 0);
}

int main(int argc, char **argv) {
  GC_INIT();
  subject(argc);
  return verdict();
}
