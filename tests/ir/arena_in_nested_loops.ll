; An arena is opened afresh at the head of the innermost loop where none of its blocks is live.
; RUN: %opt -passes=dgc2stack -S %s | FileCheck %s

; CHECK: outer:
; CHECK: call void @llvm.lifetime.start
; CHECK: inner:
; CHECK-NOT: call void @llvm.lifetime.start
define void @lists() {
entry:
  br label %outer
outer:
  call void @work()
  br label %inner
inner:
  %head = phi ptr [ null, %outer ], [ %p, %inner ]
  %p = call ptr @_d_allocmemory(i64 16)
  store ptr %head, ptr %p
  %c = call i1 @again()
  br i1 %c, label %inner, label %use
use:
  %next = load volatile ptr, ptr %p
  %last = load volatile ptr, ptr %next
  br label %outer
}

declare i1 @again() nocallback
declare ptr @_d_allocmemory(i64)
declare void @work() nocallback
