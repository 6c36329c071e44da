// A small array, grown with GC_realloc, that never leaves its function.
#include <gc.h>
#include <stdio.h>

__attribute__((noinline)) int palindrome(unsigned value, unsigned base) {
  size_t count = 0, capacity = 4;
  unsigned char *digits = GC_MALLOC_ATOMIC(capacity);
  for (; value; value /= base) {
    if (count == capacity)
      digits = GC_REALLOC(digits, capacity *= 2);
    digits[count++] = value % base;
  }
  for (size_t i = 0; i < count / 2; i++)
    if (digits[i] != digits[count - 1 - i])
      return 0;
  return 1;
}

int main(int argc, char **argv) {
  int count = 0;
  for (int i = 0; i < 2500000 * argc; i++)
    count += palindrome(i, 9 + i % 3);
  printf("%d\n", count);
}
