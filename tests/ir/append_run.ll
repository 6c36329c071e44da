; Appends in a row ask the collector once, unless something between them might look or fail.
; RUN: %opt -passes='simplify-drtcalls' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: FileCheck %s < %t.ll

declare ptr @drtopt.v1.grow.ints(i64, ptr, i64) "drtopt-primitive"="1 grow 4 false"

; REMARK: => in_a_row append-run:
; CHECK-LABEL: @in_a_row(
; CHECK: call {{.*}}@gc_expandArrayUsed(
; CHECK-NOT: call {{.*}}@gc_expandArrayUsed(
; CHECK: @drtopt.give_back(
; CHECK: @drtopt.v1.grow.ints(i64 %longest,
define ptr @in_a_row(i64 %length, ptr %p) {
  %q = call ptr @drtopt.v1.grow.ints(i64 %length, ptr %p, i64 1)
  store i32 1, ptr %q
  %longer = add i64 %length, 1
  %r = call ptr @drtopt.v1.grow.ints(i64 %longer, ptr %q, i64 2)
  %longest = add i64 %longer, 2
  %s = call ptr @drtopt.v1.grow.ints(i64 %longest, ptr %r, i64 3)
  ret ptr %s
}

define ptr @call_between(i64 %length, ptr %p) {
  %q = call ptr @drtopt.v1.grow.ints(i64 %length, ptr %p, i64 1)
  call void @work()
  %r = call ptr @drtopt.v1.grow.ints(i64 %length, ptr %q, i64 2)
  ret ptr %r
}

define ptr @allocation_between(i64 %length, ptr %p) {
  %q = call ptr @drtopt.v1.grow.ints(i64 %length, ptr %p, i64 1)
  %block = call ptr @_d_allocmemory(i64 8)
  store ptr %block, ptr @global
  %r = call ptr @drtopt.v1.grow.ints(i64 %length, ptr %q, i64 2)
  ret ptr %r
}

; The third append is not part of the run.
; REMARK: => size_known_late append-run:
; CHECK-LABEL: @size_known_late(
; CHECK: %added = load
; CHECK-NEXT: call ptr @drtopt.v1.grow.ints(i64 %length, ptr %{{.*}}, i64 %added)
define ptr @size_known_late(i64 %length, ptr %p) {
  %q = call ptr @drtopt.v1.grow.ints(i64 %length, ptr %p, i64 1)
  %r = call ptr @drtopt.v1.grow.ints(i64 %length, ptr %q, i64 1)
  %added = load i64, ptr %r
  %s = call ptr @drtopt.v1.grow.ints(i64 %length, ptr %r, i64 %added)
  ret ptr %s
}

define ptr @second_may_not_run(i64 %length, ptr %p, i1 %c) {
  %q = call ptr @drtopt.v1.grow.ints(i64 %length, ptr %p, i64 1)
  br i1 %c, label %more, label %done
more:
  %r = call ptr @drtopt.v1.grow.ints(i64 %length, ptr %q, i64 2)
  ret ptr %r
done:
  ret ptr %q
}

@global = external global ptr
declare ptr @_d_allocmemory(i64)
declare void @work() nocallback
