// Rule: a site's earlier results stay distinct while a list or a libc result still leads to them.

// RUN: env DRTOPT=verify-each %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
// RUN: env DRTOPT=check %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t
#include "support/harness.h"

struct Node {
  struct Node *next;
  long value;
};

char *kept;

NOINLINE long subject(int count) {
  struct Node *head = NULL;
  for (int i = 1; i <= count; ++i) {
    struct Node *node = GC_NEW(struct Node);
    *node = (struct Node){head, i};
    head = node;
  }
  char *text = GC_malloc_atomic(16);
  snprintf(text, 16, "n=%d", count);
  kept = strchr(text, '=');

  long total = 0;
  for (int steps = 0; head && steps < 1000; head = head->next, ++steps)
    total += head->value;
  return total;
}

int main(int argc, char **argv) {
  GC_INIT();
  expect("short list", subject(4 * argc), 10);
  expect("long list", subject(400 * argc), 80200);
  recycleHeap();
  expect("text behind strchr's result", strcmp(kept, "=400"), 0);
  return verdict();
}
