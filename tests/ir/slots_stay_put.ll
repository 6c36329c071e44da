; No rewrite inlines a function that has a slot: its caller may recurse.
; RUN: %opt -passes=dgc2stack -S %s | FileCheck %s

; CHECK-LABEL: define ptr @keeps_the_call(
; CHECK-NOT: alloca
; CHECK: call ptr @drtopt.v1.resize.slot(
define ptr @keeps_the_call(i64 %n) {
  %p = call ptr @drtopt.v1.resize.slot(i64 0, ptr null, i64 %n)
  ret ptr %p
}

; CHECK-LABEL: define ptr @inlines(
; CHECK-NOT: @drtopt.v1.resize
; CHECK: {{^}}}
define ptr @inlines(i64 %n) {
  %p = call ptr @drtopt.v1.resize.plain(i64 0, ptr null, i64 %n)
  ret ptr %p
}

define linkonce_odr ptr @drtopt.v1.resize.slot(i64 %length, ptr %p, i64 %n) noinline "drtopt-primitive"="1 resize" {
  %buffer = alloca [256 x i8], !drtopt.slot !0
  %block = call ptr @make(ptr %buffer)
  ret ptr %block
}

define linkonce_odr ptr @drtopt.v1.resize.plain(i64 %length, ptr %p, i64 %n) noinline "drtopt-primitive"="1 resize" {
  %block = call ptr @make(ptr null)
  ret ptr %block
}

declare ptr @make(ptr nocapture) nocallback
!0 = !{}
