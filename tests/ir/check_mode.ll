; With `check`, dead memory is filled with 0xDB, by stores that LLVM cannot delete.
; RUN: %opt -passes='dgc2stack<check>' -S %s | FileCheck %s
; RUN: %opt -passes=dgc2stack -S %s | not grep 'i8 -37'

; CHECK-LABEL: @slot(
; CHECK: @borrow
; CHECK-NEXT: @llvm.memset{{.*}}%promoted, i8 -37, i64 32, i1 true)
; CHECK-NEXT: @work
define void @slot() {
  %p = call ptr @_d_allocmemory(i64 32)
  call void @borrow(ptr %p)
  call void @work()
  ret void
}

; CHECK-LABEL: @freed(
; CHECK: @llvm.memset{{.*}}, i8 -37, i64 8192, i1 true)
; CHECK: @gc_free
define void @freed() {
  %p = call ptr @_d_allocmemory(i64 8192)
  call void @borrow(ptr %p)
  ret void
}

; CHECK-LABEL: @moved(
; CHECK: @llvm.memcpy
; CHECK: @llvm.memset{{.*}}%promoted, i8 -37, i64 32, i1 true)
; CHECK: @keep
define void @moved(i1 %c) {
  %p = call ptr @_d_allocmemory(i64 32)
  call void @borrow(ptr %p)
  br i1 %c, label %rare, label %done, !prof !{!"branch_weights", i32 1, i32 100}
rare:
  call void @keep(ptr %p)
  br label %done
done:
  ret void
}

declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture readonly) nocallback
declare void @keep(ptr) nocallback
declare void @work() nocallback
