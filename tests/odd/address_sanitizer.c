// AddressSanitizer reports a use of a promoted block after its life, here by a callee that lies.
// REQUIRES: llvm-19
// RUN: %clang -O2 -fsanitize=address -DLIAR -c %s -o %t.o
// RUN: %clang -O2 -fsanitize=address -fpass-plugin=%plugin %s %t.o -o %t
// RUN: %t
// RUN: not %t scope 2>&1 | FileCheck %s -DKIND=scope
// RUN: env ASAN_OPTIONS=detect_stack_use_after_return=1 not %t after return 2>&1 | FileCheck %s -DKIND=return
// CHECK: AddressSanitizer: stack-use-after-[[KIND]]
#include <stdlib.h>

#ifdef LIAR
static long *kept;
void *GC_malloc_atomic(size_t size) { abort(); }
long read_and_keep(long *block) { return *(kept = block); }
long peek(void) { return *kept; }
#else
void *GC_malloc_atomic(size_t);
__attribute__((pure)) long read_and_keep(__attribute__((noescape)) long *block);
long peek(void);

volatile long seen;

__attribute__((noinline)) static void use(int peeks) {
  for (int i = 0; i < 3; i++) {
    long *block = GC_malloc_atomic(32);
    *block = i;
    seen = read_and_keep(block);
  }
  if (peeks)
    seen = peek();
}

int main(int count, char **arguments) {
  use(count == 2);
  return count == 3 ? peek() : seen != 2;
}
#endif
