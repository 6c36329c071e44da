; Where the stack has an address space of its own, a slot cannot stand for a block. The result must verify.
; RUN: %opt -passes=drtopt -S %s | %stock_opt -S | FileCheck %s
; CHECK: call void @borrow(ptr
target datalayout = "A5"

define void @sized(i64 %n) {
  %p = call ptr @_d_allocmemory(i64 %n)
  call void @borrow(ptr %p)
  ret void
}

declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
