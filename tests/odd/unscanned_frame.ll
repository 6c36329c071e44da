; No kind of slot holds pointers in a frame that AddressSanitizer may move out of the collector's sight.
; RUN: %opt -passes=dgc2stack -S %s | FileCheck %s --implicit-check-not='= alloca'

declare ptr @drtopt.v1.grow.pointers(i64, ptr, i64) "drtopt-primitive"="1 grow 8 true"

define ptr @make() {
  %p = call ptr @_d_allocmemory(i64 32)
  ret ptr %p
}

define void @returned() sanitize_address {
  %p = call ptr @make()
  call void @borrow(ptr %p)
  ret void
}

define void @rare(i1 %c) sanitize_address {
  %p = call ptr @_d_allocmemory(i64 32)
  call void @borrow(ptr %p)
  br i1 %c, label %escape, label %done, !prof !{!"branch_weights", i32 1, i32 100}
escape:
  call void @keep(ptr %p)
  br label %done
done:
  ret void
}

define void @appended() sanitize_address {
entry:
  br label %loop
loop:
  %length = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = phi ptr [ null, %entry ], [ %grown, %loop ]
  %grown = call ptr @drtopt.v1.grow.pointers(i64 %length, ptr %p, i64 1)
  call void @borrow(ptr %grown)
  %next = add i64 %length, 1
  br label %loop
}

; CHECK-LABEL: @numbers(
; CHECK: = alloca
define void @numbers() sanitize_address {
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D11TypeInfo_Ai6__initZ, i64 4)
  %p = extractvalue { i64, ptr } %s, 1
  call void @borrow(ptr %p)
  ret void
}

@_D11TypeInfo_Ai6__initZ = external global i8
declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
declare void @keep(ptr)
declare { i64, ptr } @_d_newarrayT(ptr, i64)
