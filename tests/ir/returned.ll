; A callee's fresh block goes in its caller's frame, through a private copy of the callee.
; RUN: %opt -passes='dgc2stack,simplifycfg' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: FileCheck %s < %t.ll

; REMARK: => make outlives-function: kept on the heap: it outlives the function: returned
; CHECK-LABEL: define noalias ptr @make(
; CHECK: @_d_allocmemory(i64 32)
define noalias ptr @make() noinline {
  %p = call ptr @_d_allocmemory(i64 32)
  ret ptr %p
}

; REMARK: => drops returned:
; CHECK-LABEL: @drops(
; CHECK: %promoted = alloca [32 x i8], align 32
; CHECK: = call ptr @make.slot(ptr {{.*}}%promoted)
define void @drops() {
  %p = tail call noalias ptr @make()
  call void @borrow(ptr %p)
  ret void
}

; CHECK-LABEL: @keeps(
; CHECK: @make()
define void @keeps() {
  %p = call ptr @make()
  call void @keep(ptr %p)
  ret void
}

; REMARK: => holds_previous returned:
; CHECK-LABEL: @holds_previous(
; CHECK: @make.arena(
define void @holds_previous() {
entry:
  br label %loop
loop:
  %previous = phi ptr [ null, %entry ], [ %p, %loop ]
  %p = call ptr @make()
  call void @borrow(ptr %previous)
  br label %loop
}

; REMARK: => make_list outlives-function:
define ptr @make_list() {
entry:
  br label %loop
loop:
  %head = phi ptr [ null, %entry ], [ %p, %loop ]
  %p = call ptr @_d_allocmemory(i64 16)
  store ptr %head, ptr %p
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  ret ptr %p
}

; The site runs many times in one call, so a single slot would not do.
; REMARK: => drops_list returned:
; CHECK-LABEL: @drops_list(
; CHECK: @make_list.arena(
define i1 @drops_list() {
  %p = call ptr @make_list()
  %next = load ptr, ptr %p
  %c = icmp eq ptr %p, %next
  ret i1 %c
}

; REMARK: => make_and_keep escapes:
define ptr @make_and_keep() {
  %p = call ptr @_d_allocmemory(i64 32)
  store ptr %p, ptr @global
  ret ptr %p
}

; CHECK-LABEL: @drops_kept(
; CHECK: @make_and_keep()
define void @drops_kept() {
  %p = call ptr @make_and_keep()
  call void @borrow(ptr %p)
  ret void
}

; Its result is now its argument, so it is no longer `noalias`.
; CHECK: define internal ptr @make.slot(ptr %[[SLOT:.*]])
; CHECK-NEXT: ret ptr %[[SLOT]]

@global = external global ptr
declare i1 @again() nocallback
declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture readonly) nocallback
declare void @keep(ptr) nocallback
