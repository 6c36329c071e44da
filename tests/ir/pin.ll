; A weak_odr body that a promotion relies on is the one that runs, and its symbol stays.
; RUN: %opt -passes=dgc2stack,simplifycfg -S %s | FileCheck %s
target triple = "x86_64-linux-gnu"

; CHECK: @address = global ptr @outer{{$}}
; CHECK-DAG: @outer = weak_odr alias {{.*}}@outer.pinned
; CHECK-DAG: @inner = weak_odr alias {{.*}}@inner.pinned
@address = global ptr @outer
$outer = comdat any

; The linker may discard a comdat, so the private body must not be in one.
; CHECK: define private void @inner.pinned(
define weak_odr void @inner(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}

; CHECK: define private void @outer.pinned(ptr %p) {
; CHECK-NEXT: call void @inner.pinned(
define weak_odr void @outer(ptr %p) comdat {
  call void @inner(ptr %p)
  ret void
}

; CHECK: define weak_odr void @unrelated(
define weak_odr void @unrelated(ptr %p) {
  ret void
}

; CHECK-LABEL: define void @caller(
; CHECK: call void @outer.pinned(ptr {{.*}}%promoted)
; CHECK: call void @unrelated(
define void @caller() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @outer(ptr %p)
  call void @unrelated(ptr null)
  ret void
}

declare ptr @_d_allocmemory(i64)
