; In code that cannot run, an instruction may be its own operand. No walk over operands may loop on it.
; RUN: %opt -passes=drtopt -S %s | FileCheck %s
; CHECK: define void @dead(

declare ptr @drtopt.v1.grow.ints(i64, ptr, i64) "drtopt-primitive"="1 grow 4 false"

define void @each({ ptr, ptr } %delegate) {
  %function = extractvalue { ptr, ptr } %delegate, 1
  br label %loop
loop:
  call void %function()
  br label %loop
}

define void @dead(i1 %c) {
entry:
  %p = call ptr @_d_allocmemory(i64 16)
  %s = insertvalue { i64, ptr } poison, ptr %p, 1
  br i1 %c, label %rare, label %done, !prof !{!"branch_weights", i32 1, i32 100}
rare:
  call void @keep(ptr %p)
  br label %join
dead:
  %delegate = insertvalue { ptr, ptr } %delegate, ptr null, 0
  call void @each({ ptr, ptr } %delegate)
  %self = insertvalue { i64, ptr } %self, i64 1, 0
  %grown = call ptr @drtopt.v1.grow.ints(i64 1, ptr %grown, i64 1)
  br label %join
join:
  %either = phi { i64, ptr } [ %s, %rare ], [ %self, %dead ]
  br label %done
done:
  ret void
}

declare ptr @_d_allocmemory(i64)
declare void @keep(ptr)
