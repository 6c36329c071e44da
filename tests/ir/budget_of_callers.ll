; The slots of callers count against a chain too.
; RUN: %opt -passes='dgc2stack<chain-budget=1024>' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

; REMARK: => callee budget:
define void @callee() {
  %p = call ptr @_d_allocmemory(i64 16)
  call void @borrow(ptr %p)
  ret void
}

define void @caller() {
  %slot = alloca [1024 x i8], align 16, !drtopt.slot !{}
  call void @borrow(ptr %slot)
  call void @callee()
  ret void
}

declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
