; A block dies on two ways to one return. What keeps its pointer alive must not follow the tail call on one of them.
; RUN: %opt -passes=drtopt -S %s | FileCheck %s

; CHECK-LABEL: @jumps(
; CHECK-NOT: _d_allocmemory
; CHECK: [[RESULT:%.*]] = tail call i32 @jumps(
; CHECK-NEXT: br label %[[DONE:.*]]
; CHECK: {{^}}[[DONE]]:
; CHECK-NEXT: phi i32 {{.*}}[[RESULT]]
; CHECK-NEXT: ret i32
define i32 @jumps(ptr %held, i1 %stops) {
entry:
  %cell = call ptr @_d_allocmemory(i64 8)
  store ptr %held, ptr %cell
  br i1 %stops, label %done, label %deeper
deeper:
  %again = load ptr, ptr %cell
  %is_last = load i1, ptr %again
  %result = tail call i32 @jumps(ptr %again, i1 %is_last)
  br label %done
done:
  %either = phi i32 [ %result, %deeper ], [ 1, %entry ]
  ret i32 %either
}

declare ptr @_d_allocmemory(i64)
