// Rule: size 0 gives a distinct block, and a size beyond memory gives null: no null test folds.

// RUN: env DRTOPT=verify-each %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
// RUN: env DRTOPT=check %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
#include "support/harness.h"

NOINLINE int same(const void *a, const void *b) { return a == b; }

NOINLINE void subject(size_t zero, size_t huge) {
  void *first = GC_malloc(zero);
  void *second = GC_malloc(zero);
  expect("empty blocks are not null", first != NULL && second != NULL, 1);
  expect("empty blocks are one", same(first, second), 0);
  static void *volatile kept;
  void *block = GC_malloc_atomic(huge);
  kept = block;
  expect("huge block is null", block == NULL, 1);
}

int main(int argc, char **argv) {
  GC_INIT();
  GC_set_warn_proc(GC_ignore_warn_proc);
  subject((size_t)argc - 1, (size_t)-1 / 2 * (size_t)argc);
  return verdict();
}
