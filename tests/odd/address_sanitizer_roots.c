// AddressSanitizer moves variables to a fake stack that the collector does not scan, so a block with
// pointers must not go there.
// REQUIRES: llvm-19
// RUN: %clang -O2 -fsanitize=address -fpass-plugin=%plugin %s -lgc -o %t
// RUN: env ASAN_OPTIONS=detect_stack_use_after_return=1 %t
#include <gc.h>
#include <string.h>

long *volatile latest;
volatile int count = 8;

__attribute__((noinline)) static void fill(long **items) {
  for (int i = 0; i < count; i++) {
    latest = items[i] = GC_malloc(32);
    items[i][1] = 7;
  }
}

__attribute__((noinline)) static void recycle_heap(void) {
  GC_gcollect();
  for (int i = 0; i < 20000; i++)
    memset(latest = GC_malloc(32), 1, 32);
}

int main(void) {
  GC_INIT();
  long **items = GC_malloc(8 * sizeof *items), sum = 0;
  fill(items);
  recycle_heap();
  for (int i = 0; i < count; i++)
    sum += items[i][1];
  return sum != 56;
}
