// Rule: a `gc_cleanup` object's destructor runs once, when it is collected or deleted. Its
// constructor registers that only if GC_base knows the object, so a promotion would be silent.

// RUN: env DRTOPT=verify-each %clangxx -O2 -fpass-plugin=%plugin %s -lgc -lgctba -o %t && %t
// RUN: env DRTOPT=check %clangxx -O2 -fpass-plugin=%plugin %s -lgc -lgctba -o %t && %t
#include "support/harness.h"

#include <gc/gc_cpp.h>

namespace {
int collected, deleted, cleaned;

struct Counted : gc_cleanup {
  int *counter;
  explicit Counted(int *counter) : counter(counter) {}
  ~Counted() override { ++*counter; }
};

void clean(void *, void *) { ++cleaned; }

NOINLINE int subject(int seed) {
  const Counted *dropped = new Counted(&collected);
  delete new Counted(&deleted);
  const int *number = new (UseGC, clean) int(seed);
  return *number + (dropped->counter == &collected);
}
} // namespace

int main(int argc, char **argv) {
  GC_INIT();
  for (int i = 0; i < 100 * argc; ++i)
    expect("result", subject(i), i + 1);
  recycleHeap();
  // A conservative collector may keep a few.
  expect("nearly all dropped objects were destroyed", collected > 90, 1);
  expect("nearly all clean-up functions ran", cleaned > 90, 1);
  expect("deleted objects destroyed", deleted, 100);
  return verdict();
}
