; Each key of a description has its effect.
; RUN: %opt -passes='drtopt<runtime=%S/Inputs/forms.toml>,simplifycfg,instcombine%if llvm-ge-18 %{<no-verify-fixpoint>%}' -S %s | FileCheck %s

declare ptr @cell(ptr)
declare { i64, ptr } @array(i64, i64)
declare ptr @narrow(i8)
declare ptr @flagged(i64, i32)
declare ptr @zeroed(i64)
declare i64 @block_size(ptr nocapture nofree)
declare void @use(ptr nocapture nofree) nocallback

; CHECK-LABEL: @aligned(
; CHECK: alloca [32 x i8], align 64
define void @aligned(ptr %thread) {
  %p = call ptr @cell(ptr %thread)
  call void @use(ptr %p)
  ret void
}

; This runtime does not ignore a foreign block, and `nocapture` allows the callee to free it.
; CHECK-LABEL: @may_be_freed(
; CHECK-NOT: alloca
define void @may_be_freed() {
  %p = call ptr @cell(ptr null)
  call void @borrow(ptr %p)
  ret void
}

; CHECK-LABEL: @inspected(
; CHECK-NOT: alloca
define i64 @inspected() {
  %p = call ptr @cell(ptr null)
  %n = call i64 @block_size(ptr %p)
  ret i64 %n
}

; The length of a slice is the count, whichever factor is the constant.
; CHECK-LABEL: @length(
; CHECK-NOT: {{(phi|insertvalue|ret) .*%each}}
; CHECK: {{^}}}
define i64 @length(i64 %each) {
  %s = call { i64, ptr } @array(i64 3, i64 %each)
  %p = extractvalue { i64, ptr } %s, 1
  call void @use(ptr %p)
  %n = extractvalue { i64, ptr } %s, 0
  ret i64 %n
}

; The count may be signed, so the runtime gets one with its top bit set.
; CHECK-LABEL: @narrow_count(
; CHECK: icmp {{ult .*, 127|sgt i8 %n, 0}}
define void @narrow_count(i8 %n) {
  %p = call ptr @narrow(i8 %n)
  call void @use(ptr %p)
  ret void
}

; CHECK-LABEL: @flags(
; CHECK-NOT: @flagged(i64 8, i32 3)
; CHECK: @flagged(i64 8, i32 6)
define void @flags() {
  %plain = call ptr @flagged(i64 8, i32 3)
  %finalized = call ptr @flagged(i64 8, i32 6)
  call void @use(ptr %plain)
  call void @use(ptr %finalized)
  ret void
}

; CHECK-LABEL: @large(
; CHECK: @use(
; CHECK: call void @release(
define void @large() {
  %p = call ptr @zeroed(i64 8192)
  call void @use(ptr %p)
  ret void
}

; CHECK-LABEL: @overwritten(
; CHECK: @raw(i64 %n)
define ptr @overwritten(ptr %from, i64 %n) {
  %p = call ptr @zeroed(i64 %n)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %from, i64 %n, i1 false)
  ret ptr %p
}

declare void @borrow(ptr nocapture) nocallback
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
