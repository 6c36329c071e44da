; Nothing may come between a musttail call and its return.
; RUN: %opt -passes='drtopt<profile>' -S %s | FileCheck %s
; CHECK: %p = musttail call {{.*}}@_d_allocmemory(i64 %n)
; CHECK-NEXT: ret ptr %p
define ptr @forward(i64 %n) {
  %p = musttail call ptr @_d_allocmemory(i64 %n)
  ret ptr %p
}

declare ptr @_d_allocmemory(i64)
