// An iterator made by a factory and used only through a table of functions.
#include <gc.h>
#include <stdio.h>

struct cursor {
  const struct methods *methods;
  const int *items;
  size_t count, at;
};
struct methods {
  int (*more)(struct cursor *);
  int (*next)(struct cursor *);
};

static int array_more(struct cursor *cursor) { return cursor->at < cursor->count; }
static int array_next(struct cursor *cursor) { return cursor->items[cursor->at++]; }
static const struct methods array_methods = {array_more, array_next};

static struct cursor *array_cursor(const int *items, size_t count) {
  struct cursor *cursor = GC_NEW(struct cursor);
  *cursor = (struct cursor){&array_methods, items, count, 0};
  return cursor;
}

__attribute__((noinline)) long total(const int *items, size_t count) {
  struct cursor *cursor = array_cursor(items, count);
  long sum = 0;
  while (cursor->methods->more(cursor))
    sum += cursor->methods->next(cursor);
  return sum;
}

int main(int argc, char **argv) {
  int items[] = {1, 2, 3, 4, 5, 6};
  long sum = 0;
  for (int i = 0; i < 8000000 * argc; i++) {
    items[i % 6] = i & 1023;
    sum += total(items, 6);
  }
  printf("%ld\n", sum);
}
