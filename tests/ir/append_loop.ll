; Room that a loop has claimed is given back on each way out, and before whatever might look at it.
; RUN: %opt -passes='simplify-drtcalls' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: FileCheck %s < %t.ll

declare ptr @drtopt.v1.grow.ints(i64, ptr, i64) "drtopt-primitive"="1 grow 4 false"

; REMARK: => every_exit append-loop:
; CHECK-LABEL: @every_exit(
; CHECK-DAG: @drtopt.take_capacity(
; CHECK-DAG: @drtopt.v1.grow.ints(
; CHECK: {{^}}early:
; CHECK: @drtopt.give_back(
; CHECK-NEXT: call void @keep(
; CHECK: {{^}}unwound:
; CHECK: @drtopt.give_back(
; CHECK-NEXT: resume
; CHECK: {{^}}done:
; CHECK: @drtopt.give_back(
; CHECK-NEXT: call void @work(
define void @every_exit(ptr %first, i64 %n, i64 %stop) personality ptr @personality {
entry:
  br label %loop
loop:
  %length = phi i64 [ 0, %entry ], [ %next, %latch ]
  %p = phi ptr [ %first, %entry ], [ %grown, %latch ]
  %grown = invoke ptr @drtopt.v1.grow.ints(i64 %length, ptr %p, i64 1) to label %body unwind label %unwound
body:
  %next = add i64 %length, 1
  %stops = icmp eq i64 %next, %stop
  br i1 %stops, label %early, label %latch
latch:
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
early:
  call void @keep(ptr %grown)
  ret void
unwound:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
done:
  call void @work()
  ret void
}

define weak_odr void @harmless(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; REMARK: => rare_barrier append-loop:
; CHECK-LABEL: @rare_barrier(
; CHECK: call void @harmless.pinned(
; CHECK: {{^}}rare:
; CHECK-NEXT: @drtopt.give_back(
; CHECK-NEXT: call void @work()
define void @rare_barrier(ptr %first) {
entry:
  br label %loop
loop:
  %length = phi i64 [ 0, %entry ], [ %next, %loop ], [ %next, %rare ]
  %p = phi ptr [ %first, %entry ], [ %grown, %loop ], [ %grown, %rare ]
  %grown = call ptr @drtopt.v1.grow.ints(i64 %length, ptr %p, i64 1)
  call void @harmless(ptr %grown)
  %next = add i64 %length, 1
  %c = load volatile i1, ptr @global
  br i1 %c, label %rare, label %loop, !prof !{!"branch_weights", i32 1, i32 100}
rare:
  call void @work()
  br label %loop
}

; No claim would outlast a round of the loops below.
define void @unknown_call(ptr %p, i64 %length) {
  br label %loop
loop:
  call ptr @drtopt.v1.grow.ints(i64 %length, ptr %p, i64 1)
  call void @work()
  br label %loop
}

define void @synchronizes(ptr %p, i64 %length) {
  br label %loop
loop:
  call ptr @drtopt.v1.grow.ints(i64 %length, ptr %p, i64 1)
  store atomic i32 1, ptr @global release, align 4
  br label %loop
}

declare i64 @gc_reserveArrayCapacity({ i64, ptr }, i64, i1)
define void @capacity() {
  call i64 @gc_reserveArrayCapacity({ i64, ptr } zeroinitializer, i64 0, i1 false)
  ret void
}

define void @callee_looks(ptr %p, i64 %length) {
  br label %loop
loop:
  call ptr @drtopt.v1.grow.ints(i64 %length, ptr %p, i64 1)
  call void @capacity()
  br label %loop
}

declare ptr @drtopt.v2.grow.ints(i64, ptr, i64) "drtopt-primitive"="2 grow 4 false"
define void @unknown_version(ptr %p, i64 %length) {
  br label %loop
loop:
  call ptr @drtopt.v2.grow.ints(i64 %length, ptr %p, i64 1)
  br label %loop
}

; CHECK: define internal void @drtopt.give_back(
; CHECK: @gc_shrinkArrayUsed(

@global = external global ptr
declare i32 @personality(...)
declare void @keep(ptr) nocallback
declare void @work() nocallback
