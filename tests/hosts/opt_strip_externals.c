// opt runs strip-externals by name: the inliner then has no body, and the library's abs is called.
//
// RUN: %clang -O2 -fno-builtin -Xclang -disable-llvm-passes -emit-llvm -c %s -o %t.bc
// RUN: %stock_opt -passes=inline %t.bc -o %t.stock.bc
// RUN: %clang %t.stock.bc -o %t.stock
// RUN: not %t.stock
//
// RUN: %opt -passes=strip-externals,inline %t.bc -o %t.ours.bc
// RUN: %clang %t.ours.bc -o %t.ours
// RUN: %t.ours

// This body is available_externally. It differs from the library's, to show which one ran.
inline int abs(int value) { return value; }

int main(int argc, char **argv) { return abs(-argc) != 1; }
