// The rare case of a small library function stays out of it, and other functions are left to LLVM.
// RUN: %ldc --plugin=%plugin -O2 -release -output-ll %s -of=%t.ll && FileCheck %s < %t.ll
// RUN: env DRTOPT=no-slow-paths %ldc --plugin=%plugin -O2 -release -output-ll %s -of=%t.ll && FileCheck %s --check-prefix=OFF < %t.ll
// CHECK: Function Attrs: {{.*}}noinline
// CHECK-NEXT: define {{[^(]*}}__T10decodeImpl{{[^(]*}}mZw(
// OFF-NOT: noinline
import std.utf : decode;

dchar first(string text) { size_t index; return decode(text, index); }
