// A non-inlined function returns a fresh array that its caller reads once.
#include <gc.h>
#include <stdio.h>

struct cell {
  int x, y;
};

__attribute__((noinline)) struct cell *neighbours(struct cell c) {
  struct cell *around = GC_MALLOC_ATOMIC(4 * sizeof *around);
  around[0] = (struct cell){c.x - 1, c.y};
  around[1] = (struct cell){c.x + 1, c.y};
  around[2] = (struct cell){c.x, c.y - 1};
  around[3] = (struct cell){c.x, c.y + 1};
  return around;
}

int main(int argc, char **argv) {
  static unsigned char grid[64 * 64];
  for (int i = 0; i < 64 * 64; i++)
    grid[i] = i * 7 % 5 == 0;
  long walls = 0;
  for (int i = 0; i < 10000000 * argc; i++) {
    struct cell *around = neighbours((struct cell){i & 63, i >> 6 & 63});
    for (int k = 0; k < 4; k++)
      walls += grid[(around[k].y & 63) * 64 + (around[k].x & 63)];
  }
  printf("%ld\n", walls);
}
