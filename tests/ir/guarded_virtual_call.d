// A virtual call whose known targets all borrow is tested for them. An unknown subclass gets a heap block.
// It may also call back, so the slot needs a budget for recursion.
// RUN: env DRTOPT=recursive-budget=1024 %ldc --plugin=%plugin -O2 -release %save_ldc_remarks -output-ll %s -of=%t.ll
// RUN: %print_remarks | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s < %t.ll
class Reader { int read(int* cell, size_t i) { return cell[i]; } }
class Doubler : Reader { override int read(int* cell, size_t i) { return 2 * cell[i]; } }

// REMARK-DAG: => use:{{[0-9]+}} devirtualize: the known targets
// REMARK-DAG: => use:{{[0-9]+}} rare-escape:
// CHECK-LABEL: define {{.*}}@use(
// CHECK-DAG: icmp eq ptr %[[METHOD:.*]], @{{.*}}6Reader4read
// CHECK-DAG: icmp eq ptr %[[METHOD]], @{{.*}}7Doubler4read
// CHECK-DAG: call {{.*}}@_d_newarray
// CHECK-DAG: call i32 %[[METHOD]](
extern (C) int use(Reader reader, size_t i) { return reader.read((new int[8]).ptr, i); }
