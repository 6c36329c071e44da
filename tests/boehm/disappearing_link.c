// Rule: the collector remembers both a link's address and its object, and clears the link when the
// object dies. Neither may be in a frame.

// RUN: env DRTOPT=verify-each %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
// RUN: env DRTOPT=check %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
#include "support/harness.h"

enum { COUNT = 100 };

GC_hidden_pointer links[COUNT];

NOINLINE void weakObject(GC_hidden_pointer *link) {
  void *object = GC_malloc(16);
  *link = 1;
  GC_general_register_disappearing_link((void **)link, object);
}

NOINLINE void weakHolder(void) {
  void **holder = GC_malloc_atomic(sizeof *holder);
  *holder = GC_malloc(16);
  GC_general_register_disappearing_link(holder, *holder);
}

// Lies where the holder's frame was, while the collector clears links.
NOINLINE int wordsCleared(void) {
  volatile long words[512];
  for (int i = 0; i < 512; ++i)
    words[i] = -1;
  recycleHeap();
  int cleared = 0;
  for (int i = 0; i < 512; ++i)
    cleared += words[i] != -1;
  return cleared;
}

NOINLINE void deeper(void) {
  volatile char padding[512];
  padding[0] = 0;
  weakHolder();
  padding[1] = padding[0];
}

int main(int argc, char **argv) {
  GC_INIT();
  for (int i = 0; i < COUNT * argc; ++i)
    weakObject(&links[i]);
  deeper();
  expect("stack words cleared", wordsCleared(), 0);
  int cleared = 0;
  for (int i = 0; i < COUNT; ++i)
    cleared += links[i] == 0;
  // A conservative collector may keep a few.
  expect("nearly all links were cleared", cleared > 90, 1);
  return verdict();
}
