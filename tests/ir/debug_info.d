// A variable that refers to a promoted block can still be found by a debugger.
// RUN: %ldc --plugin=%plugin -O2 -g -output-ll %s -of=%t.ll
// RUN: FileCheck %s < %t.ll
extern (C):

pragma(inline, false) int pick(int* all, size_t i) { return all[i]; }

// CHECK-LABEL: define {{.*}}@promoted(
// CHECK: @llvm.memset{{.*}}%promoted{{.*}} !dbg ![[PLACE:[0-9]+]]
// CHECK: #dbg_value(ptr %promoted, ![[VARIABLE:[0-9]+]],
// CHECK-DAG: ![[VARIABLE]] = !DILocalVariable(name: "counts"
// CHECK-DAG: ![[PLACE]] = !DILocation(line: [[#@LINE + 3]],
int promoted(size_t i)
{
    int* counts = (new int[20]).ptr;
    return pick(counts, i);
}
