// Rule: objects of the `gc` class may be deleted, thrown, or kept by a constructor or a virtual
// call.

// RUN: env DRTOPT=verify-each %clangxx -O2 -fpass-plugin=%plugin %s -lgc -lgctba -o %t && %t
// RUN: env DRTOPT=check %clangxx -O2 -fpass-plugin=%plugin %s -lgc -lgctba -o %t && %t
#include "support/harness.h"

#include <gc/gc_cpp.h>

namespace {
struct Shape : gc {
  long side;
  explicit Shape(long side) : side(side) {}
  virtual ~Shape() = default;
  virtual long area() { return side * side; }
};

Shape *keptByCall, *keptByConstructor;

struct Shy : Shape {
  using Shape::Shape;
  NOINLINE long area() override {
    keptByCall = this;
    return 0;
  }
};

struct Eager : Shape {
  NOINLINE explicit Eager(long side) : Shape(side) { keptByConstructor = this; }
};

NOINLINE long measure(Shape *shape) { return shape->area(); }

NOINLINE long subject(long seed) {
  Shape *deleted = new Shape(seed + 1);
  const long total = measure(deleted) + measure(new Shy(seed + 2)) + measure(new Eager(seed + 3));
  delete deleted;
  return total;
}

NOINLINE void raise(long seed) { throw new Shape(seed + 4); }
} // namespace

int main(int argc, char **argv) {
  GC_INIT();
  expect("areas", subject(argc), 20);
  recycleHeap();
  expect("kept by a virtual call", keptByCall->side, 3);
  expect("kept by a constructor", keptByConstructor->side, 4);
  try {
    raise(argc);
  } catch (Shape *thrown) {
    scrubStack();
    expect("thrown", thrown->side, 5);
  }
  return verdict();
}
