// Passes arrays of run-time size to functions in other modules, and says which calls used the heap.
#include <gc.h>
#include <stdio.h>

long sum(const long *values, long count);
long keep(const long *values, long count);
long replaceable(const long *values, long count);
long kept_sum(void);

#define DEFINE_CALLER(callee)                                                                      \
  __attribute__((noinline)) static long call_##callee(long count) {                                \
    long *values = GC_malloc(count * sizeof *values);                                              \
    for (long index = 0; index < count; index++)                                                   \
      values[index] = index;                                                                       \
    return callee(values, count);                                                                  \
  }
DEFINE_CALLER(sum)
DEFINE_CALLER(keep)
DEFINE_CALLER(replaceable)

static void report(const char *name, long (*call)(long), long unit) {
  size_t before = GC_get_total_bytes();
  long total = 0;
  for (long round = 0; round < 1000; round++)
    total += call(unit + round % 8);
  const char *place = GC_get_total_bytes() == before ? "stack" : "heap";
  printf("%s: %ld on the %s, kept %ld\n", name, total, place, kept_sum());
}

int main(int argc, char **argv) {
  GC_INIT();
  report("sum", call_sum, argc);
  report("replaceable", call_replaceable, argc);
  report("keep", call_keep, argc + 1);
}
