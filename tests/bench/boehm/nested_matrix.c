// A struct that owns an array: both are temporary.
#include <gc.h>
#include <stdio.h>

struct matrix {
  size_t n;
  double *cells;
};

static struct matrix *new_matrix(size_t n) {
  struct matrix *m = GC_NEW(struct matrix);
  m->n = n;
  m->cells = GC_MALLOC_ATOMIC(n * n * sizeof *m->cells);
  return m;
}

static double *at(struct matrix *m, size_t r, size_t c) { return &m->cells[r * m->n + c]; }

__attribute__((noinline)) double trace_of_square(struct matrix *m) {
  double trace = 0;
  for (size_t r = 0; r < m->n; r++)
    for (size_t c = 0; c < m->n; c++)
      trace += *at(m, r, c) * *at(m, c, r);
  return trace;
}

__attribute__((noinline)) double sample(size_t n, int seed) {
  struct matrix *m = new_matrix(n);
  for (size_t r = 0; r < n; r++)
    for (size_t c = 0; c < n; c++)
      *at(m, r, c) = (seed + r * 3 + c) & 7;
  return trace_of_square(m);
}

int main(int argc, char **argv) {
  double sum = 0;
  for (int i = 0; i < 4000000; i++)
    sum += sample(2 + argc, i);
  printf("%.1f\n", sum);
}
