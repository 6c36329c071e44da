// Structs that only a non-inlined helper reads.
#include <gc.h>
#include <stdio.h>

struct box {
  double x0, y0, x1, y1;
};

__attribute__((noinline)) double overlap(const struct box *a, const struct box *b) {
  double w = (a->x1 < b->x1 ? a->x1 : b->x1) - (a->x0 > b->x0 ? a->x0 : b->x0);
  double h = (a->y1 < b->y1 ? a->y1 : b->y1) - (a->y0 > b->y0 ? a->y0 : b->y0);
  return w > 0 && h > 0 ? w * h : 0;
}

static struct box *new_box(double x0, double y0, double x1, double y1) {
  struct box *box = GC_MALLOC_ATOMIC(sizeof *box);
  *box = (struct box){x0, y0, x1, y1};
  return box;
}

int main(int argc, char **argv) {
  double total = 0;
  for (int i = 0; i < 6000000 * argc; i++)
    total += overlap(new_box(i % 7, i % 5, 9, 9), new_box(2, 1, 3 + i % 11, 4 + i % 3));
  printf("%.1f\n", total);
}
