; Only `captures(none)` says that a callee keeps nothing.
; REQUIRES: llvm-ge-21
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

; REMARK: => returned_by_callee {{escapes|outlives-function}}:
declare ptr @identity(ptr captures(ret: address, provenance))
define ptr @returned_by_callee() {
  %p = call ptr @_d_allocmemory(i64 8)
  %q = call ptr @identity(ptr %p)
  ret ptr %q
}

; REMARK: => kept_for_reading escapes:
declare void @watch(ptr captures(address, read_provenance))
define void @kept_for_reading() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @watch(ptr %p)
  ret void
}

declare ptr @_d_allocmemory(i64)
