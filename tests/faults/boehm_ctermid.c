// LLVM infers `nocapture` for ctermid, although it returns its argument.
// RUN: %clang -O2 -fpass-plugin=%plugin %s -lgc -o %t && %t | grep -x ok
#include <gc.h>
#include <stdio.h>
#include <string.h>
__attribute__((noinline)) static char *terminal(void) { return ctermid(GC_MALLOC_ATOMIC(64)); }
__attribute__((noinline)) static void work(void) { volatile char z[512]; for (int i = 0; i < 512; i++) z[i] = 0; }
int main(void) { GC_INIT(); char *name = terminal(); work(); puts(strcmp(name, "/dev/tty") ? "garbage" : "ok"); }
