// Rule: the collector does not look into an atomic block, but the program does: a pointer that
// passes through one still escapes.

// RUN: env DRTOPT=verify-each %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
// RUN: env DRTOPT=check %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
#include "support/harness.h"

int *kept;

NOINLINE void keepContents(int **box) { kept = *box; }

NOINLINE void subject(int seed) {
  int *value = GC_malloc_atomic(sizeof *value);
  int **box = GC_malloc_atomic(sizeof *box);
  *value = seed + 8;
  *box = value;
  keepContents(box);
  GC_reachable_here(value);
}

int main(int argc, char **argv) {
  GC_INIT();
  subject(argc);
  recycleHeap();
  expect("value", *kept, 9);
  return verdict();
}
