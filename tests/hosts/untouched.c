// C with no runtime call compiles to the same bytes with and without the plugin.
//
// RUN: %clang -O1 -c %s -o %t.stock.o
// RUN: %clang -O1 -c %s -o %t.ours.o -fpass-plugin=%plugin
// RUN: cmp %t.stock.o %t.ours.o
// RUN: %clang -O2 -g -c %s -o %t.stock.o
// RUN: %clang -O2 -g -c %s -o %t.ours.o -fpass-plugin=%plugin
// RUN: cmp %t.stock.o %t.ours.o
// RUN: %clang -O3 -c %s -o %t.stock.o
// RUN: %clang -O3 -c %s -o %t.ours.o -fpass-plugin=%plugin
// RUN: cmp %t.stock.o %t.ours.o
// RUN: %clang -Os -c %s -o %t.stock.o
// RUN: %clang -Os -c %s -o %t.ours.o -fpass-plugin=%plugin
// RUN: cmp %t.stock.o %t.ours.o
// RUN: %clang -O2 -flto=thin -c %s -o %t.stock.o
// RUN: %clang -O2 -flto=thin -c %s -o %t.ours.o -fpass-plugin=%plugin
// RUN: cmp %t.stock.o %t.ours.o
// RUN: %clang -O2 -flto=full -c %s -o %t.stock.o
// RUN: %clang -O2 -flto=full -c %s -o %t.ours.o -fpass-plugin=%plugin
// RUN: cmp %t.stock.o %t.ours.o
#include <stdlib.h>
#include <string.h>

struct point {
  int x, y;
};

int observe(const struct point *);

static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

int median(const int *values, size_t count) {
  int *copy = malloc(count * sizeof *copy);
  memcpy(copy, values, count * sizeof *copy);
  qsort(copy, count, sizeof *copy, compare);
  int middle = copy[count / 2];
  free(copy);
  return middle;
}

int walk(int steps) {
  struct point *point = calloc(1, sizeof *point);
  for (int step = 0; step < steps; step++)
    point->x += observe(point);
  return point->x + atoi("1");
}
