// Rule: a block with a finaliser stays with the collector, and so do the blocks that it points to
// and the finaliser's client data.

// RUN: env DRTOPT=verify-each %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
// RUN: env DRTOPT=check %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
#include "support/harness.h"

struct Resource {
  int *weight;
};

int runs, wrong;

static void finalize(void *object, void *data) {
  ++runs;
  wrong += *((struct Resource *)object)->weight != 3 || *(int *)data != 4;
}

NOINLINE void subject(int seed) {
  struct Resource *resource = GC_malloc(sizeof *resource);
  int *data = GC_malloc_atomic(sizeof *data);
  resource->weight = GC_malloc_atomic(sizeof(int));
  *resource->weight = seed + 2;
  *data = seed + 3;
  GC_register_finalizer(resource, finalize, data, NULL, NULL);
}

NOINLINE void unordered(void) {
  static int weight = 3, data = 4;
  struct Resource *resource = GC_malloc(sizeof *resource);
  resource->weight = &weight;
  GC_register_finalizer_no_order(resource, finalize, &data, NULL, NULL);
}

int main(int argc, char **argv) {
  GC_INIT();
  for (int i = 0; i < 100; ++i) {
    subject(argc);
    unordered();
  }
  recycleHeap();
  // A conservative collector may keep a few.
  expect("nearly all finalisers ran", runs > 190, 1);
  expect("finalisers that saw wrong data", wrong, 0);
  return verdict();
}
