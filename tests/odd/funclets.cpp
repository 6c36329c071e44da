// A function with Windows funclets is left alone, and one without them is not.
// RUN: %clangxx --target=x86_64-pc-windows-msvc -O2 -fpass-plugin=%plugin -Rpass=dgc2stack \
// RUN:   -Rpass-missed=dgc2stack -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=remark:
extern "C" void *GC_malloc(unsigned long long);
void may_throw();

template <class T> __attribute__((noinline)) T pick(T *all, int i) { return all[i]++; }

int with_handler(int i) {
  try {
    may_throw();
  } catch (...) {
    // CHECK-DAG: funclets.cpp:[[#@LINE + 1]]:{{.*}}remark: kept on the heap: {{.*}}funclets
    return pick(static_cast<int *>(GC_malloc(40)), i);
  }
  return 0;
}

// CHECK-DAG: funclets.cpp:[[#@LINE + 1]]:{{.*}}remark: promoted
int plain(int i) { return pick(static_cast<int *>(GC_malloc(40)), i); }
