// Rule: an uncollectable block is a root for ever, though nothing points to it.

// RUN: env DRTOPT=verify-each %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
// RUN: env DRTOPT=check %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
#include "support/harness.h"

int runs;

static void finalize(void *object, void *data) { ++runs; }

NOINLINE void *watched(void) {
  void *object = GC_malloc(16);
  GC_register_finalizer(object, finalize, NULL, NULL, NULL);
  return object;
}

// Out of line, or LLVM itself drops a store to a block that is never read.
NOINLINE void put(void **root, void *object) { *root = object; }

NOINLINE void pin(void) { put(GC_malloc_uncollectable(sizeof(void *)), watched()); }

NOINLINE GC_hidden_pointer hide(int seed) {
  int **root = GC_malloc_uncollectable(sizeof *root);
  *root = GC_malloc_atomic(sizeof(int));
  **root = seed + 8;
  return GC_HIDE_POINTER(root);
}

int main(int argc, char **argv) {
  GC_INIT();
  for (int i = 0; i < 20; ++i)
    pin();
  volatile GC_hidden_pointer hidden = hide(argc);
  recycleHeap();
  expect("pinned objects that were finalised", runs, 0);
  expect("value behind a hidden root", **(int **)GC_REVEAL_POINTER(hidden), 9);
  return verdict();
}
