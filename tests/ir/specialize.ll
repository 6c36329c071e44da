; A function that calls its delegate in a loop is copied for a known one.
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: FileCheck %s < %t.ll

@hook = global ptr @_d_allocmemory

define void @small(ptr %context) noinline {
  call void @work()
  ret void
}

define weak void @replaceable(ptr %context) {
  ret void
}

; CHECK-LABEL: define void @each(
; CHECK: call void %function(
define void @each({ ptr, ptr } %delegate) {
  %context = extractvalue { ptr, ptr } %delegate, 0
  %function = extractvalue { ptr, ptr } %delegate, 1
  br label %loop
loop:
  call void %function(ptr %context)
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @once({ ptr, ptr } %delegate) {
  %function = extractvalue { ptr, ptr } %delegate, 1
  call void %function(ptr null)
  ret void
}

; REMARK: => caller specialize:
; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @each.for(
; CHECK-NEXT: call void @each({ ptr, ptr } %unknown)
; CHECK-NEXT: call void @each({{.*}}@replaceable
; CHECK-NEXT: call void @once(
define void @caller({ ptr, ptr } %unknown) {
  call void @each({ ptr, ptr } { ptr null, ptr @small })
  call void @each({ ptr, ptr } %unknown)
  call void @each({ ptr, ptr } { ptr null, ptr @replaceable })
  call void @once({ ptr, ptr } { ptr null, ptr @small })
  ret void
}

; CHECK-LABEL: define internal void @each.for(
; CHECK: call void @small(

declare i1 @again() nocallback
declare ptr @_d_allocmemory(i64)
declare void @work() nocallback
