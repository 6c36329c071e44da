; `unused`, `null-test` and `attributes` use only what is true of each allocator.
; RUN: %opt -passes='simplify-drtcalls' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: FileCheck %s < %t.ll

; REMARK: => unused unused:
; CHECK-LABEL: @unused(
; CHECK-NEXT: ret void
define void @unused() {
  %p = call ptr @_d_allocmemory(i64 8)
  ret void
}

; A huge request must still fail.
; REMARK: => unused_of_any_size unused:
; CHECK-LABEL: @unused_of_any_size(
; CHECK: br i1
; CHECK: @_d_newarrayT(
define void @unused_of_any_size(i64 %n) {
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D11TypeInfo_Ai6__initZ, i64 %n)
  ret void
}

; A finaliser runs, and reads the block through a pointer of its own.
; CHECK-LABEL: @unused_with_finalizer(
; CHECK-NEXT: call align 8 ptr @gc_malloc(
define void @unused_with_finalizer() {
  %p = call ptr @gc_malloc(i64 8, i32 1, ptr null)
  ret void
}

; REMARK: => never_null null-test:
; CHECK-LABEL: @never_null(
; CHECK-NEXT: call nonnull align 8 ptr @_d_allocmemory(i64 8){{$}}
; CHECK: ret i1 false
define i1 @never_null() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @keep(ptr %p)
  %c = icmp eq ptr %p, null
  ret i1 %c
}

; With `noalias`, LLVM may delete the store that keeps another block alive. This block is not scanned.
; CHECK-LABEL: @holds_no_pointers(
; CHECK-NEXT: call noalias {{.*}}@gc_malloc(
define ptr @holds_no_pointers() {
  %p = call ptr @gc_malloc(i64 8, i32 2, ptr null)
  ret ptr %p
}

; CHECK-LABEL: @null_if_empty(
; CHECK-NEXT: call align 8 ptr @gc_malloc(
; CHECK: ret i1 %c
define i1 @null_if_empty(i64 %n) {
  %p = call ptr @gc_malloc(i64 %n, i32 0, ptr null)
  %c = icmp eq ptr %p, null
  ret i1 %c
}

; CHECK-LABEL: @null_if_size_overflows(
; CHECK: ret i1 %c
define i1 @null_if_size_overflows() {
  %p = call ptr @gc_malloc(i64 -1, i32 0, ptr null)
  %c = icmp eq ptr %p, null
  ret i1 %c
}

; CHECK-LABEL: @null_if_exhausted(
; CHECK-NEXT: call align 16 ptr @GC_malloc(
; CHECK: ret i1 %c
define i1 @null_if_exhausted() {
  %p = call ptr @GC_malloc(i64 8)
  %c = icmp eq ptr %p, null
  ret i1 %c
}

@_D11TypeInfo_Ai6__initZ = external global i8
declare ptr @GC_malloc(i64)
declare ptr @_d_allocmemory(i64)
declare ptr @gc_malloc(i64, i32, ptr)
declare void @keep(ptr) nocallback
declare { i64, ptr } @_d_newarrayT(ptr, i64)
