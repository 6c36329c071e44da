// Stands in for the collector and the C library on targets that have neither here.
typedef __SIZE_TYPE__ size_t;

static _Alignas(16) char heap[4096];
static size_t used;
static int blocks;

void *GC_malloc(size_t size) {
  void *block = heap + used;
  used += (size + 15) / 16 * 16;
  blocks++;
  return block;
}

void GC_free(void *block) {}

int heap_blocks(void) { return blocks; }

void *memset(void *to, int byte, size_t size) {
  while (size--)
    ((volatile char *)to)[size] = byte;
  return to;
}

#ifdef __linux__
int check(void);
int main(void) { return check(); }
#endif
