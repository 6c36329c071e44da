// Rule: GC_realloc needs a block of the collector's. It keeps the contents, with the pointers in
// them, clears what it adds, and may return its argument.

// RUN: env DRTOPT=verify-each %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
// RUN: env DRTOPT=check %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
#include "support/harness.h"

int **grown;
int *shrunk;

NOINLINE void subject(int seed) {
  int **table = GC_malloc(2 * sizeof *table);
  table[1] = GC_malloc(sizeof **table);
  *table[1] = seed + 8;
  grown = GC_realloc(table, 100 * sizeof *table);

  int *numbers = GC_malloc_atomic(6 * sizeof *numbers);
  numbers[0] = seed + 4;
  shrunk = GC_realloc(numbers, 5 * sizeof *numbers);
}

int main(int argc, char **argv) {
  GC_INIT();
  subject(argc);
  recycleHeap();
  expect("block behind a moved pointer", *grown[1], 9);
  expect("added part is clear", grown[99] == NULL, 1);
  expect("shrunk block", shrunk[0], 5);
  return verdict();
}
