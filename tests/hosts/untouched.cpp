// C++ with no runtime call compiles to the same bytes with and without the plugin.
//
// RUN: %clangxx -O1 -c %s -o %t.stock.o
// RUN: %clangxx -O1 -c %s -o %t.ours.o -fpass-plugin=%plugin
// RUN: cmp %t.stock.o %t.ours.o
// RUN: %clangxx -O2 -g -c %s -o %t.stock.o
// RUN: %clangxx -O2 -g -c %s -o %t.ours.o -fpass-plugin=%plugin
// RUN: cmp %t.stock.o %t.ours.o
// RUN: %clangxx -O3 -c %s -o %t.stock.o
// RUN: %clangxx -O3 -c %s -o %t.ours.o -fpass-plugin=%plugin
// RUN: cmp %t.stock.o %t.ours.o
// RUN: %clangxx -Os -c %s -o %t.stock.o
// RUN: %clangxx -Os -c %s -o %t.ours.o -fpass-plugin=%plugin
// RUN: cmp %t.stock.o %t.ours.o
// RUN: %clangxx -O2 -flto=thin -c %s -o %t.stock.o
// RUN: %clangxx -O2 -flto=thin -c %s -o %t.ours.o -fpass-plugin=%plugin
// RUN: cmp %t.stock.o %t.ours.o
// RUN: %clangxx -O2 -flto=full -c %s -o %t.stock.o
// RUN: %clangxx -O2 -flto=full -c %s -o %t.ours.o -fpass-plugin=%plugin
// RUN: cmp %t.stock.o %t.ours.o
#include <memory>
#include <string>

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
};

struct Square : Shape {
  int side;
  explicit Square(int side) : side(side) {}
  int area() const override { return side * side; }
};

void draw(const Shape &);

// The library's extern templates give this module available_externally bodies.
std::string describe(const std::string &name, int side) {
  std::unique_ptr<Shape> shape(new Square(side));
  try {
    draw(*shape);
  } catch (int) {
    return name;
  }
  return name + std::string(shape->area(), '#');
}
