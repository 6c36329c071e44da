; A block that may move to the heap: tail calls are cleared, borrowers are pinned, and only pointers
; into the block are adjusted.
; RUN: %opt -passes=dgc2stack -S %s | FileCheck %s

declare ptr @drtopt.v1.grow.ints(i64, ptr, i64) "drtopt-primitive"="1 grow 4 false"

define weak_odr void @touch(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}

define weak_odr void @touch_array(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}

; CHECK-LABEL: @rare(
; CHECK: {{^ *}}call void @touch.pinned(
define void @rare(i1 %c) {
  %p = call ptr @_d_allocmemory(i64 32)
  tail call void @touch(ptr %p)
  br i1 %c, label %escape, label %done, !prof !0
escape:
  call void @keep(ptr %p)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @appended(
; CHECK: {{^ *}}call void @touch_array.pinned(
define void @appended() {
entry:
  br label %loop
loop:
  %length = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = phi ptr [ null, %entry ], [ %grown, %loop ]
  %grown = call ptr @drtopt.v1.grow.ints(i64 %length, ptr %p, i64 1)
  tail call void @touch_array(ptr %grown)
  %next = add i64 %length, 1
  br label %loop
}

; CHECK-LABEL: @block_or_null(
; CHECK: @llvm.memcpy
; CHECK: select i1 %{{.*}}, ptr %{{.*}}, ptr %either
define void @block_or_null(i1 %c, i1 %present) {
  %p = call ptr @_d_allocmemory(i64 32)
  %either = select i1 %present, ptr %p, ptr null
  br i1 %c, label %escape, label %done, !prof !0
escape:
  call void @keep(ptr %p)
  br label %done
done:
  call void @borrow(ptr %either)
  ret void
}

; No move can be put on an edge to a landing pad.
; CHECK-LABEL: @escapes_by_unwinding(
; CHECK-NOT: alloca
; CHECK: ret void
define void @escapes_by_unwinding(ptr %other) personality ptr @personality {
entry:
  %p = call ptr @_d_allocmemory(i64 32)
  invoke void @borrow(ptr %p) to label %next unwind label %failed
next:
  invoke void @work() to label %done unwind label %failed
failed:
  %q = phi ptr [ %p, %entry ], [ %other, %next ]
  %e = landingpad { ptr, i32 } cleanup
  call void @keep(ptr %q)
  br label %done
done:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 100}

declare i32 @personality(...)
declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
declare void @keep(ptr) nocallback
declare void @work() nocallback
