// For `drtopt doctor`: one block that the plugin must promote.
void *GC_malloc(__SIZE_TYPE__);

long pick(long side, int index) {
  long *sides = GC_malloc(4 * sizeof *sides);
  sides[side & 3] = side;
  return sides[index & 3];
}
