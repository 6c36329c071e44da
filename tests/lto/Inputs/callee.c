#include <gc.h>

static const long *kept;
static long kept_count;

__attribute__((noinline)) long sum(const long *values, long count) {
  long total = 0;
  for (long index = 0; index < count; index++)
    total += values[index];
  return total;
}

__attribute__((noinline)) long keep(const long *values, long count) {
  kept = values;
  kept_count = count;
  return sum(values, count);
}

// Only borrows, unlike the one in replacement.c that the linker prefers.
__attribute__((noinline, weak)) long replaceable(const long *values, long count) {
  return sum(values, count);
}

__attribute__((noinline)) long kept_sum(void) { return sum(kept, kept_count); }

// A C module records facts only if it calls the collector: any other must compile to the same
// bytes.
void *allocate(size_t size) { return GC_malloc(size); }
