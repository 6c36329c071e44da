// A copy of a short window, sorted and dropped.
#include <gc.h>
#include <stdio.h>
#include <string.h>

__attribute__((noinline)) void sort(int *values, size_t count) {
  for (size_t i = 1; i < count; i++) {
    int value = values[i];
    size_t at = i;
    for (; at > 0 && values[at - 1] > value; at--)
      values[at] = values[at - 1];
    values[at] = value;
  }
}

__attribute__((noinline)) int median(const int *window, size_t count) {
  int *copy = GC_MALLOC_ATOMIC(count * sizeof *copy);
  memcpy(copy, window, count * sizeof *copy);
  sort(copy, count);
  return copy[count / 2];
}

int main(int argc, char **argv) {
  static int signal[512];
  for (size_t i = 0; i < 512; i++)
    signal[i] = i * 2654435761 >> 7 & 255;
  long sum = 0;
  for (int i = 0; i < 6000000 * argc; i++)
    sum += median(signal + i % 500, 3 + 2 * argc);
  printf("%ld\n", sum);
}
