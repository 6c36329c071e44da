; A large block that nothing else can reach is freed after its last use.
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: FileCheck %s < %t.ll

; The data of a large array does not start its block, and gc_free ignores interior pointers.
; REMARK: => scratch early-free:
; CHECK-LABEL: @scratch(
; CHECK: @borrow(
; CHECK-NOT: @gc_free
; CHECK: @borrow(
; CHECK: %[[BASE:.*]] = call ptr @gc_addrOf(
; CHECK-NEXT: call void @gc_free(ptr %[[BASE]])
; CHECK: call void @work()
define void @scratch() {
  %cell = alloca ptr
  %p = call ptr @_d_allocmemory(i64 8192)
  store ptr %p, ptr %cell
  call void @borrow(ptr %p)
  %alias = load ptr, ptr %cell
  call void @borrow(ptr %alias)
  call void @work()
  ret void
}

; CHECK-NOT: call void @gc_free
; REMARK: => below_a_page too-large:
define void @below_a_page() {
  %p = call ptr @_d_allocmemory(i64 2048)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => kept escapes:
define void @kept() {
  %p = call ptr @_d_allocmemory(i64 8192)
  call void @keep(ptr %p)
  ret void
}

; REMARK: => previous_is_live too-large:
define void @previous_is_live() {
entry:
  br label %loop
loop:
  %previous = phi ptr [ null, %entry ], [ %p, %loop ]
  %p = call ptr @_d_allocmemory(i64 8192)
  call void @borrow(ptr %previous)
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  ret void
}

; REMARK: => has_finalizer finalizer:
define void @has_finalizer() {
  %p = call ptr @gc_malloc(i64 8192, i32 1, ptr null)
  call void @borrow(ptr %p)
  ret void
}

declare i1 @again() nocallback
declare ptr @_d_allocmemory(i64)
declare ptr @gc_malloc(i64, i32, ptr)
declare void @borrow(ptr nocapture) nocallback
declare void @keep(ptr) nocallback
declare void @work() nocallback
