; Before the runtime grows an array, its claim is given back, and so is another that may be on the same block.
; RUN: %opt -passes=simplify-drtcalls -S %s | FileCheck %s

declare ptr @drtopt.v1.grow.ints(i64, ptr, i64) "drtopt-primitive"="1 grow 4 false"

; CHECK-LABEL: @two_arrays(
; CHECK-COUNT-3: call void @drtopt.give_back(
; CHECK: @drtopt.v1.grow.ints(i64 %length, ptr %a,
; CHECK-COUNT-3: call void @drtopt.give_back(
; CHECK: @drtopt.v1.grow.ints(i64 %length, ptr %b,
define void @two_arrays(ptr %a, ptr %b, i64 %length) {
  br label %loop
loop:
  call ptr @drtopt.v1.grow.ints(i64 %length, ptr %a, i64 1)
  call ptr @drtopt.v1.grow.ints(i64 %length, ptr %b, i64 1)
  br label %loop
}

; The error that a failed check throws may be caught.
; CHECK-LABEL: @failed_check(
; CHECK: {{^}}fail:
; CHECK-NEXT: call void @drtopt.give_back(
declare void @_d_assert()
define void @failed_check(ptr %a, i64 %length) {
  br label %loop
loop:
  call ptr @drtopt.v1.grow.ints(i64 %length, ptr %a, i64 1)
  %c = load volatile i1, ptr @global
  br i1 %c, label %fail, label %loop, !prof !{!"branch_weights", i32 1, i32 100}
fail:
  call void @_d_assert()
  br label %loop
}

@global = external global ptr
