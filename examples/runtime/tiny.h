// The runtime of a small language: a conservative mark-and-sweep collector for one thread.
#ifndef TINY_H
#define TINY_H

#include <stddef.h>

// Calls `program`, whose stack is the only root.
int tiny_run(int (*program)(void));

// A zeroed block that may hold pointers. It aborts if there is no memory.
void *tiny_object(size_t bytes);

// Room for `count` doubles, which is neither initialised nor scanned.
double *tiny_numbers(size_t count);

// Has `finalizer` called before the block is reclaimed.
void tiny_on_collect(void *block, void (*finalizer)(void *));

// Adds up an array, as a part of the language's library.
double tiny_sum(const double *numbers, size_t count);

void tiny_collect(void);

// How many blocks have been allocated so far.
size_t tiny_allocations(void);

#endif
