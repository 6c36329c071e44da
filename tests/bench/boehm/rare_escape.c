// A struct that escapes on one path in a thousand.
#include <gc.h>
#include <stdio.h>

struct reading {
  int sensor;
  long value;
} *last_alarm;

__attribute__((noinline)) long process(int sensor, long raw) {
  struct reading *reading = GC_NEW(struct reading);
  reading->sensor = sensor;
  reading->value = raw * 3 + 2;
  if (reading->value % 1000 == reading->sensor)
    last_alarm = reading;
  return raw & 3;
}

int main(int argc, char **argv) {
  long sum = 0;
  for (int i = 0; i < 12000000 * argc; i++)
    sum += process(i & 7, i);
  printf("%ld %ld\n", sum, last_alarm->value);
}
