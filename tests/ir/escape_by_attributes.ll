; What LLVM's attributes prove about a callee whose body is out of sight, and what they do not.
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

; REMARK: => unknown_callee escapes: {{.*}}passed to keep (whose body is not in this module)
define void @unknown_callee() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @keep(ptr %p)
  ret void
}

; REMARK: => behind_nocapture escapes:
; REMARK: => behind_nocapture fixed: promoted to the stack (16 bytes)
define void @behind_nocapture() {
  %inner = call ptr @_d_allocmemory(i64 8)
  %outer = call ptr @_d_allocmemory(i64 16)
  store ptr %inner, ptr %outer
  call void @borrow(ptr %outer)
  ret void
}

; The callee may have put any pointer in the variable.
; REMARK: => stored_through_callees_pointer escapes:
define void @stored_through_callees_pointer() {
  %cell = alloca ptr
  store ptr null, ptr %cell
  call void @borrow(ptr %cell)
  %place = load ptr, ptr %cell
  %p = call ptr @_d_allocmemory(i64 8)
  store ptr %p, ptr %place
  ret void
}

; LDC says this of each struct that is passed by value.
; REMARK: => struct_by_value escapes:
declare void @_D1m4takeFS1m1SZv(ptr noalias nocapture)
define void @struct_by_value() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @_D1m4takeFS1m1SZv(ptr %p)
  ret void
}

; REMARK: => found_and_dropped fixed:
declare ptr @search(ptr) nocallback nounwind memory(read)
define i8 @found_and_dropped() {
  %p = call ptr @_d_allocmemory(i64 8)
  %q = call ptr @search(ptr %p)
  %byte = load i8, ptr %q
  ret i8 %byte
}

; REMARK: => found_and_returned outlives-function:
define ptr @found_and_returned() {
  %p = call ptr @_d_allocmemory(i64 8)
  %q = call ptr @search(ptr %p)
  ret ptr %q
}

; REMARK: => may_be_thrown escapes:
declare ptr @search_or_throw(ptr) nocallback memory(read)
define void @may_be_thrown() {
  %p = call ptr @_d_allocmemory(i64 8)
  %q = call ptr @search_or_throw(ptr %p)
  ret void
}

; REMARK: => in_bundle escapes:
define void @in_bundle() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @work() [ "deopt"(ptr %p) ]
  ret void
}

; REMARK: => variadic escapes:
define void @ignores_rest(i32 %first, ...) {
  ret void
}
define void @variadic() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void (i32, ...) @ignores_rest(i32 0, ptr %p)
  ret void
}

; REMARK: => indirect escapes: {{.*}}passed to a virtual or indirect call
define void @indirect() {
  %p = call ptr @_d_allocmemory(i64 8)
  %f = load ptr, ptr @global
  call void %f(ptr %p)
  ret void
}

@global = external global ptr
declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
declare void @keep(ptr) nocallback
declare void @work() nocallback
