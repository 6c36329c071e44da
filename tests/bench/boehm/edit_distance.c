// Two scratch rows of run-time size, swapped on every iteration.
#include <gc.h>
#include <stdio.h>
#include <string.h>

__attribute__((noinline)) int distance(const char *a, const char *b) {
  size_t width = strlen(b);
  int *above = GC_MALLOC_ATOMIC((width + 1) * sizeof *above);
  int *row = GC_MALLOC_ATOMIC((width + 1) * sizeof *row);
  for (size_t j = 0; j <= width; j++)
    above[j] = j;
  for (size_t i = 0; a[i]; i++) {
    row[0] = i + 1;
    for (size_t j = 0; j < width; j++) {
      int edit = (above[j + 1] < row[j] ? above[j + 1] : row[j]) + 1;
      int keep = above[j] + (a[i] != b[j]);
      row[j + 1] = edit < keep ? edit : keep;
    }
    int *spare = above;
    above = row;
    row = spare;
  }
  return above[width];
}

int main(int argc, char **argv) {
  static const char *words[] = {"tree", "stack", "heap",   "frame", "slice",
                                "pass", "link",  "module", "loop"};
  long sum = 0;
  for (int i = 0; i < 3000000 * argc; i++)
    sum += distance(words[i % 9], words[i / 9 % 9]);
  printf("%ld\n", sum);
}
