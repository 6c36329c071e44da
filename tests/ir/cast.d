// A downcast is decided inline, or folded if the class is known. The runtime decides between copies of a class.
// RUN: %ldc --plugin=%plugin -O2 -release %save_ldc_remarks -output-ll %s -of=%t.ll
// RUN: %print_remarks | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s < %t.ll
class Shape { }
class Polygon : Shape { }
class Square : Polygon { }
class Circle : Shape { }

extern (C):

// REMARK-DAG: => unknown:{{[0-9]+}} cast: the cast is decided inline
// CHECK-LABEL: define {{.*}}@unknown(
// CHECK: icmp eq ptr %{{.*}}, null
// CHECK: icmp eq ptr {{.*}}7Polygon7__ClassZ
// CHECK: call {{.*}}_d_class_cast_impl
Polygon unknown(Shape shape) { return cast(Polygon) shape; }

// REMARK-DAG: => derived:{{[0-9]+}} cast: the cast is folded
// CHECK-LABEL: define {{.*}}@derived(
// CHECK-NOT: call
// CHECK: ret i1 true
bool derived() { Shape shape = new Square; return cast(Polygon) shape !is null; }

// CHECK-LABEL: define {{.*}}@sibling(
// CHECK-NOT: call
// CHECK: ret i1 false
bool sibling() { Shape shape = new Circle; return cast(Polygon) shape !is null; }
