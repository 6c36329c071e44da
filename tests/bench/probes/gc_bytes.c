// Linked into each C benchmark: starts the collector, and reports at exit how much was allocated.
#include <gc.h>
#include <stdio.h>

__attribute__((constructor)) static void start(void) { GC_INIT(); }

__attribute__((destructor)) static void report(void) {
  fprintf(stderr, "GC bytes: %zu\n", GC_get_total_bytes());
}
