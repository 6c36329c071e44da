// An instrumented build writes a profile that still matches, and its counts decide what is rare.
// REQUIRES: llvm-19
// RUN: %clang -O2 -fpass-plugin=%plugin -fprofile-generate %s -lgc -o %t
// RUN: env LLVM_PROFILE_FILE=%t.raw %t
// RUN: %llvm_bin/llvm-profdata merge %t.raw -o %t.profile
// RUN: %clang -O2 -fpass-plugin=%plugin -fprofile-use=%t.profile -Werror -Rpass=dgc2stack \
// RUN:   -Rpass-missed=dgc2stack %s -lgc -o %t 2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: %t
#include <gc.h>

int *volatile kept;

__attribute__((noinline)) int seldom(int i) {
  // CHECK-DAG: profile_guided.c:[[#@LINE + 1]]:{{.*}}remark: {{.*}}moved to the heap only where it escapes
  int *cells = GC_malloc_atomic(32);
  cells[i % 8] = i;
  if (i % 100 == 0)
    kept = cells;
  return cells[i % 8];
}

__attribute__((noinline)) int mostly(int i) {
  // CHECK-DAG: profile_guided.c:[[#@LINE + 1]]:{{.*}}remark: kept on the heap
  int *cells = GC_malloc_atomic(32);
  cells[i % 8] = i;
  if (i % 100 != 0)
    kept = cells;
  return cells[i % 8];
}

int main(void) {
  GC_INIT();
  int difference = 0;
  for (int i = 0; i < 1000; i++)
    difference += seldom(i) - mostly(i);
  return difference != 0 || kept[999 % 8] != 999;
}
