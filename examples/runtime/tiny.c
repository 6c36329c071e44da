#include "tiny.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum { ALLOCATIONS_PER_COLLECTION = 256 };

struct block {
  struct block *next;
  void (*finalizer)(void *);
  size_t bytes;
  bool scanned, marked;
  _Alignas(16) char data[];
};

static struct block *blocks;
static size_t allocations;
static void **stack_base;

// A pointer into a block, or just past it, keeps the block alive.
static struct block *find(const void *pointer) {
  struct block *block = blocks;
  while (block && (uintptr_t)pointer - (uintptr_t)block->data > block->bytes)
    block = block->next;
  return block;
}

static void mark(void **words, size_t count) {
  for (size_t i = 0; i < count; i++) {
    struct block *block = find(words[i]);
    if (!block || block->marked)
      continue;
    block->marked = true;
    if (block->scanned)
      mark((void **)block->data, block->bytes / sizeof(void *));
  }
}

__attribute__((noinline)) static void mark_stack(void) {
  void **top = __builtin_frame_address(0);
  mark(top, stack_base - top);
}

__attribute__((noinline)) void tiny_collect(void) {
  __builtin_unwind_init(); // Puts the registers on the stack.
  mark_stack();
  for (struct block **link = &blocks, *block; (block = *link);) {
    if (block->marked) {
      block->marked = false;
      link = &block->next;
      continue;
    }
    if (block->finalizer)
      block->finalizer(block->data);
    *link = block->next;
    free(block);
  }
}

static void *allocate(size_t count, size_t unit, bool scanned) {
  if (++allocations % ALLOCATIONS_PER_COLLECTION == 0)
    tiny_collect();
  bool is_possible = count <= PTRDIFF_MAX / unit;
  struct block *block = is_possible ? calloc(1, sizeof *block + count * unit) : NULL;
  if (!block)
    abort();
  *block = (struct block){.next = blocks, .bytes = count * unit, .scanned = scanned};
  blocks = block;
  return block->data;
}

int tiny_run(int (*program)(void)) {
  stack_base = __builtin_frame_address(0);
  volatile int status = program(); // Not a tail call, which would reuse this frame.
  return status;
}

void *tiny_object(size_t bytes) { return allocate(bytes, 1, true); }

double *tiny_numbers(size_t count) { return allocate(count, sizeof(double), false); }

void tiny_on_collect(void *block, void (*finalizer)(void *)) { find(block)->finalizer = finalizer; }

double tiny_sum(const double *numbers, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += numbers[i];
  return sum;
}

size_t tiny_allocations(void) { return allocations; }
