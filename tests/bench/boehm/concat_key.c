// A key that is joined from two strings only to be looked up.
#include <gc.h>
#include <stdio.h>
#include <string.h>

static struct entry {
  const char *key;
  int value;
} table[256];

static char *join(const char *section, const char *name) {
  size_t head = strlen(section), tail = strlen(name);
  char *key = GC_MALLOC_ATOMIC(head + tail + 2);
  memcpy(key, section, head);
  key[head] = '.';
  memcpy(key + head + 1, name, tail + 1);
  return key;
}

__attribute__((noinline)) struct entry *find(const char *key) {
  unsigned char slot = 0;
  for (const char *at = key; *at; at++)
    slot = slot * 31 + *at;
  while (table[slot].key && strcmp(table[slot].key, key) != 0)
    slot++;
  return &table[slot];
}

__attribute__((noinline)) int lookup(const char *section, const char *name) {
  struct entry *found = find(join(section, name));
  return found->key ? found->value : -1;
}

int main(int argc, char **argv) {
  static const char *sections[] = {"core", "user", "remote", "branch", "diff"};
  static const char *names[] = {"name", "editor", "url", "merge", "tool", "email", "pager"};
  for (int i = 0; i < 25; i++) {
    char *key = join(sections[i / 5], names[i % 5]);
    *find(key) = (struct entry){key, i};
  }
  long sum = 0;
  for (int i = 0; i < 6000000 * argc; i++)
    sum += lookup(sections[i % 5], names[i % 7]);
  printf("%ld\n", sum);
}
