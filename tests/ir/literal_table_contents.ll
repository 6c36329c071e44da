; A literal is constant only if each of its elements is sure to have been stored.
; RUN: %opt -passes=simplify-drtcalls -S %s | FileCheck %s

@keys = constant i32 1
declare ptr @_D4core8internal5newaa__T22_d_assocarrayliteralTXTiTiZ({ i64, ptr }, { i64, ptr })

; CHECK-LABEL: @always_stored(
; CHECK: @drtopt.literal
define ptr @always_stored() {
  %value = alloca i32
  store i32 7, ptr %value
  %values = insertvalue { i64, ptr } { i64 1, ptr poison }, ptr %value, 1
  %table = call ptr @_D4core8internal5newaa__T22_d_assocarrayliteralTXTiTiZ({ i64, ptr } { i64 1, ptr @keys }, { i64, ptr } %values)
  ret ptr %table
}

; CHECK-LABEL: @stored_later(
; CHECK-NOT: @drtopt.literal
define ptr @stored_later() {
  %value = alloca i32
  %values = insertvalue { i64, ptr } { i64 1, ptr poison }, ptr %value, 1
  %table = call ptr @_D4core8internal5newaa__T22_d_assocarrayliteralTXTiTiZ({ i64, ptr } { i64 1, ptr @keys }, { i64, ptr } %values)
  store i32 7, ptr %value
  ret ptr %table
}
