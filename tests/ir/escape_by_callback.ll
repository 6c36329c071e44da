; A callee's indirect call is judged by the caller, which knows the target, if that body is the one that runs.
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

define void @identity_wrapper(ptr %callback, ptr %argument) {
  %result = call ptr %callback(ptr %argument)
  store ptr %result, ptr @global
  ret void
}

define ptr @identity(ptr %p) {
  ret ptr %p
}

; REMARK: => result_of_callback escapes:
define void @result_of_callback() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @identity_wrapper(ptr @identity, ptr %p)
  ret void
}

; REMARK: => given_to_callback outlives-function:
define void @given_to_callback(ptr %callback) {
  %p = call ptr @_d_allocmemory(i64 8)
  call void %callback(ptr %p)
  ret void
}

; The address leads to whichever copy the linker chooses.
@exported = global ptr @template
define weak_odr ptr @template(ptr %p) {
  ret ptr null
}

; REMARK: => callback_is_replaceable escapes:
define void @callback_is_replaceable() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @identity_wrapper(ptr @template, ptr %p)
  ret void
}

; LDC declares the key `nocapture`, although its own toHash gets it.
; REMARK: => key_of_old_lookup escapes:
declare ptr @_aaInX(ptr, ptr, ptr nocapture)
define ptr @key_of_old_lookup(ptr %table, ptr %type) {
  %key = call ptr @_d_allocmemory(i64 8)
  %found = call ptr @_aaInX(ptr %table, ptr %type, ptr %key)
  ret ptr %found
}

; The field is exposed before the block is seen to be stored in it.
; REMARK: => stored_after_exposure escapes:
define void @stored_after_exposure() {
  %cell = alloca ptr
  br label %loop
loop:
  call void @borrow(ptr %cell)
  %p = call ptr @_d_allocmemory(i64 8)
  store ptr %p, ptr %cell
  br label %loop
}

@global = external global ptr
declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
