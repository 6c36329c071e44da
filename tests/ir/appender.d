// An Appender's buffer grows on the stack only where nothing keeps it, and its test for room is inlined only in loops.
// RUN: %ldc --plugin=%plugin -O2 -release %save_ldc_remarks -output-ll %s -of=%t.ll
// RUN: FileCheck %s --implicit-check-not=spare-offer < %t.ll
// RUN: %print_remarks | FileCheck %s --check-prefix=REMARK
import std.array : Appender, appender;

struct Cell { long value; }

import ldc.attributes : llvmAttr;

extern (C):

@llvmAttr("nocallback") void keep(Cell[]);
@llvmAttr("nocallback") bool again() nothrow;

// REMARK-DAG: => local:{{[0-9]+}} appender-buffer:
// CHECK-LABEL: define {{.*}}@local(
// CHECK: alloca [640 x i8], align 16
long local()
{
    auto all = appender!(Cell[]);
    do
        all ~= Cell(1);
    while (again());
    return all[][$ / 2].value;
}

// REMARK-DAG: => kept:{{[0-9]+}} escapes: {{.*}} keep (whose body
// CHECK-LABEL: define {{.*}}@kept(
// CHECK-NOT: alloca [{{[0-9][0-9][0-9]}} x i8]
void kept()
{
    auto all = appender!(Cell[]);
    while (again())
        all ~= Cell(1);
    keep(all[]);
}

// REMARK-DAG: => asks_the_collector:{{[0-9]+}} escapes: {{.*}} gc_reserveArrayCapacity
// CHECK-LABEL: define {{.*}}@asks_the_collector(
// CHECK-NOT: alloca [{{[0-9][0-9][0-9]}} x i8]
size_t asks_the_collector()
{
    auto all = appender!(Cell[]);
    while (again())
        all ~= Cell(1);
    return all[].capacity;
}

// CHECK-LABEL: define {{.*}}@in_loop(
// CHECK: icmp eq ptr
// CHECK: call {{.*}}ensureAddable
void in_loop(ref Appender!(Cell[]) all)
{
    do
        all ~= Cell(1);
    while (again());
}

// CHECK-LABEL: define {{.*}}@once(
// CHECK-NOT: icmp
// CHECK: call {{.*}}ensureAddable
void once(ref Appender!(Cell[]) all) { all ~= Cell(1); }

// CHECK-LABEL: define {{.*}}@five_loops(
// CHECK-NOT: icmp eq ptr
// CHECK: {{^}}}
void five_loops(ref Appender!(Cell[]) all)
{
    static foreach (value; 0 .. 5)
        do
            all ~= Cell(value);
        while (again());
}
