// What the traps for the Boehm collector share. A trap calls `expect` for each fact and returns
// `verdict()` from `main`.
#pragma once

#include <gc/gc.h>
#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

static int expectations, failures;

static NOINLINE void expect(const char *what, long got, long want) {
  ++expectations;
  if (got != want) {
    printf("%s: got %ld, want %ld\n", what, got, want);
    ++failures;
  }
}

static inline int verdict(void) { return expectations == 0 || failures != 0; }

// Overwrites the dead frames below the caller.
static NOINLINE void scrubStack(void) {
  volatile unsigned long junk[16384];
  for (size_t i = 0; i < sizeof junk / sizeof *junk; ++i)
    junk[i] = 0xA5A5A5A5A5A5A5A5UL;
}

// Collects, runs finalisers, then overwrites whatever the collector considers free.
static NOINLINE void recycleHeap(void) {
  static void *volatile last;
  scrubStack();
  GC_gcollect();
  GC_invoke_finalizers();
  for (size_t size = 8; size <= 256; size += 16)
    for (int i = 0; i < 1024; ++i) {
      last = memset(GC_malloc(size), 0x5A, size);
      last = memset(GC_malloc_atomic(size), 0x5A, size);
    }
}
