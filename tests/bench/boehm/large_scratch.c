// A scratch array too large for the stack, in a program that also holds a live heap.
#include <gc.h>
#include <stdio.h>
#include <string.h>

struct link {
  struct link *next;
  unsigned value;
} *list;

__attribute__((noinline)) int distinct(const unsigned *values, size_t count, size_t range) {
  char *seen = GC_MALLOC_ATOMIC(range);
  memset(seen, 0, range);
  int found = 0;
  for (size_t i = 0; i < count; i++) {
    found += !seen[values[i] % range];
    seen[values[i] % range] = 1;
  }
  return found;
}

int main(int argc, char **argv) {
  for (unsigned i = 0; i < 100000; i++) {
    struct link *link = GC_NEW(struct link);
    *link = (struct link){list, i * 2654435761u};
    list = link;
  }
  unsigned values[200] = {0};
  long sum = 0;
  struct link *at = list;
  for (int i = 0; i < 20000 * argc; i++) {
    values[i % 200] = at->value;
    at = at->next ? at->next : list;
    sum += distinct(values, 200, 40000 + i % 100);
  }
  printf("%ld\n", sum);
}
