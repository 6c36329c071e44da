// What a compiler for the language might emit: every value is a block of the collector's.
#include "tiny.h"

#include <stdio.h>

struct point {
  double x, y;
};

static struct point *point(double x, double y) {
  struct point *made = tiny_object(sizeof *made);
  *made = (struct point){x, y};
  return made;
}

static double sum_of_squares(size_t count) {
  double *squares = tiny_numbers(count);
  for (size_t i = 0; i < count; i++)
    squares[i] = (double)(i * i);
  return tiny_sum(squares, count);
}

static void close_file(void *file) { fclose(*(FILE **)file); }

static void open_scratch_file(void) {
  FILE *file = tmpfile();
  if (!file)
    return;
  FILE **handle = tiny_object(sizeof *handle);
  *handle = file;
  tiny_on_collect(handle, close_file);
}

static int program(void) {
  open_scratch_file();
  double total = 0;
  for (int i = 0; i < 1000; i++) {
    struct point *corner = point(i, 2);
    total += corner->x * corner->y + sum_of_squares(1 + i % 10);
  }
  printf("total %.0f, heap blocks %zu\n", total, tiny_allocations());
  return 0;
}

int main(void) { return tiny_run(program); }
