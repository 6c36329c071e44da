; A virtual call becomes direct only if the object can have just one vtable, which is constant.
; RUN: %opt -passes=dgc2stack -S %s | FileCheck %s

@First = constant [1 x ptr] [ptr @first]
@Second = constant [1 x ptr] [ptr @keep]
@Mutable = global [1 x ptr] [ptr @first]
@Replaceable = weak constant [1 x ptr] [ptr @first]

define void @first(ptr %this) noinline {
  call void @work()
  ret void
}

define void @change_class(ptr %this) noinline {
  store ptr @Second, ptr %this
  ret void
}

; CHECK-LABEL: @known(
; CHECK-NOT: @_d_allocmemory
; CHECK: call void @first(
define void @known() {
  %p = call ptr @_d_allocmemory(i64 16)
  store ptr @First, ptr %p
  call void @first(ptr null)
  %vtable = load ptr, ptr %p
  %method = load ptr, ptr %vtable
  call void %method(ptr %p)
  ret void
}

; CHECK-NOT: call void %
; CHECK-LABEL: @changed_by_callee(
; CHECK: call void %method(
define void @changed_by_callee() {
  %p = call ptr @_d_allocmemory(i64 16)
  store ptr @First, ptr %p
  call void @change_class(ptr %p)
  %vtable = load ptr, ptr %p
  %method = load ptr, ptr %vtable
  call void %method(ptr %p)
  ret void
}

; CHECK-LABEL: @changed_out_of_sight(
; CHECK: call void %method(
define void @changed_out_of_sight() {
  %p = call ptr @_d_allocmemory(i64 16)
  store ptr @First, ptr %p
  call void @borrow(ptr %p)
  %vtable = load ptr, ptr %p
  %method = load ptr, ptr %vtable
  call void %method(ptr %p)
  ret void
}

; CHECK-LABEL: @mutable_vtable(
; CHECK: call void %method(
define void @mutable_vtable() {
  %method = load ptr, ptr @Mutable
  call void %method(ptr null)
  ret void
}

; CHECK-LABEL: @replaceable_vtable(
; CHECK: call void %method(
define void @replaceable_vtable() {
  %p = call ptr @_d_allocmemory(i64 16)
  store ptr @Replaceable, ptr %p
  %vtable = load ptr, ptr %p
  %method = load ptr, ptr %vtable
  call void %method(ptr %p)
  ret void
}

declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
declare void @keep(ptr) nocallback
declare void @work() nocallback
