; No inliner may carry a slot into a frame that has not counted it, and a second run counts the first's.
; RUN: %opt -passes='dgc2stack,dgc2stack,cgscc(inline)' -S %s | FileCheck %s

; CHECK-LABEL: define void @two_blocks(
; CHECK: alloca [1024 x i8]
; CHECK-NOT: alloca
; CHECK: call {{.*}}@_d_allocmemory(i64 1024)
define void @two_blocks() {
  %a = call ptr @_d_allocmemory(i64 1024)
  %b = call ptr @_d_allocmemory(i64 1024)
  call void @borrow(ptr %a)
  call void @borrow(ptr %b)
  ret void
}

; CHECK-LABEL: define void @always_inlined(
; CHECK-NOT: alloca
define void @always_inlined() alwaysinline {
  %p = call ptr @_d_allocmemory(i64 512)
  call void @borrow(ptr %p)
  ret void
}

; CHECK-LABEL: define void @recursive(
; CHECK-NOT: alloca
; CHECK: call void @two_blocks()
define void @recursive() {
  call void @always_inlined()
  call void @two_blocks()
  call void @recursive()
  ret void
}

declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
