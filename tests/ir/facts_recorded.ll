; A fact is recorded only for a body that the linker must keep, and names no symbol of its module.
; RUN: %opt -passes='thinlto-pre-link<O2>' -S %s | grep '^@drtopt.* constant ' \
; RUN:   | FileCheck %s --implicit-check-not=replaceable --implicit-check-not=local_target

declare ptr @_d_allocmemory(i64)

define internal void @local_target() {
  ret void
}

; CHECK: @drtopt.v{{[0-9]+}}.summary.gives_target =
define ptr @gives_target() {
  ret ptr @local_target
}

define weak_odr ptr @replaceable(ptr %borrowed) {
  store i8 1, ptr %borrowed
  %block = call ptr @_d_allocmemory(i64 8)
  ret ptr %block
}
