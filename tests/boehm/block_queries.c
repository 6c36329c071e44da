// Rule: a block that is asked about stays with the collector, and GC_base leads from any interior
// pointer to all of it.

// RUN: env DRTOPT=verify-each %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
// RUN: env DRTOPT=check %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
#include "support/harness.h"

char *kept;

NOINLINE size_t sizeOf(const void *block) { return GC_size(block); }

NOINLINE void subject(int seed) {
  char *based = GC_malloc(40);
  expect("GC_base", GC_base(based + seed + 8) == based, 1);
  expect("GC_size", sizeOf(GC_malloc_atomic(40)) >= 40, 1);
  expect("GC_is_heap_ptr", GC_is_heap_ptr(GC_malloc(8)), 1);

  char *text = GC_malloc_atomic(24);
  text[0] = 'a';
  kept = GC_base(text + 20);
}

int main(int argc, char **argv) {
  GC_INIT();
  subject(argc);
  recycleHeap();
  expect("block kept through GC_base", kept ? kept[0] : 0, 'a');
  return verdict();
}
