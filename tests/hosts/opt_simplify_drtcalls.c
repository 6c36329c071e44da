// opt runs simplify-drtcalls by name, which deletes an unused allocation.
//
// RUN: %clang -O2 -emit-llvm -c %s -o %t.bc
// RUN: %clang %t.bc -lgc -o %t.stock
// RUN: not %t.stock
//
// RUN: %opt -passes=simplify-drtcalls %t.bc -o %t.ours.bc
// RUN: %clang %t.ours.bc -lgc -o %t.ours
// RUN: %t.ours
#include <gc.h>

int main(void) {
  GC_INIT();
  size_t before = GC_get_total_bytes();
  GC_malloc(512);
  return GC_get_total_bytes() != before;
}
