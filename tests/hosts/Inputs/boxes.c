// Allocates blocks that only a non-inlined helper reads, and says whether the collector saw them.
#include <gc.h>
#include <stdio.h>

struct box {
  long width, height;
};

__attribute__((noinline)) long area(const struct box *box) { return box->width * box->height; }

__attribute__((noinline)) long measure(long side) {
  struct box *box = GC_malloc(sizeof *box);
  box->width = side;
  box->height += side + 1;
  return area(box);
}

int main(int argc, char **argv) {
  GC_INIT();
  size_t before = GC_get_total_bytes();
  long sum = 0;
  for (long side = 0; side < 1000 * argc; side++)
    sum += measure(side);
  size_t after = GC_get_total_bytes();
  printf("sum %ld, heap %s\n", sum, after == before ? "untouched" : "used");
}
