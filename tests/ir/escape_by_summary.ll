; A callee's body says what becomes of each argument, field by field.
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

define void @put(ptr %place, ptr %value) {
  store ptr %value, ptr %place
  ret void
}

; REMARK: => put_in_local fixed:
define void @put_in_local() {
  %cell = alloca ptr
  %p = call ptr @_d_allocmemory(i64 8)
  call void @put(ptr %cell, ptr %p)
  ret void
}

; REMARK: => put_in_callers outlives-function:
define void @put_in_callers(ptr %out) {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @put(ptr %out, ptr %p)
  ret void
}

define void @publish_second(ptr %pair) {
  %field = getelementptr i8, ptr %pair, i64 8
  %value = load ptr, ptr %field
  store ptr %value, ptr @global
  ret void
}

; REMARK: => one_field_escapes escapes:
; REMARK: => one_field_escapes fixed: promoted to the stack (24 bytes)
define void @one_field_escapes() {
  %pair = alloca [2 x ptr]
  %first = call ptr @_d_allocmemory(i64 24)
  %second = call ptr @_d_allocmemory(i64 8)
  store ptr %first, ptr %pair
  %field = getelementptr i8, ptr %pair, i64 8
  store ptr %second, ptr %field
  call void @publish_second(ptr %pair)
  ret void
}

define void @put_then_publish(ptr %to, ptr %from, ptr %value) {
  store ptr %value, ptr %to
  %loaded = load ptr, ptr %from
  store ptr %loaded, ptr @global
  ret void
}

; REMARK: => arguments_alias escapes:
define void @arguments_alias() {
  %cell = alloca ptr
  %p = call ptr @_d_allocmemory(i64 8)
  call void @put_then_publish(ptr %cell, ptr %cell, ptr %p)
  ret void
}

; The third argument reaches the global only in the third round.
define void @rotate(ptr %a, ptr %b, ptr %c) {
  store ptr %a, ptr @global
  call void @rotate(ptr %b, ptr %c, ptr null)
  ret void
}

; REMARK: => through_recursion escapes:
define void @through_recursion() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @rotate(ptr null, ptr null, ptr %p)
  ret void
}

define ptr @fifth(ptr %a) {
  %b = load ptr, ptr %a
  %c = load ptr, ptr %b
  %d = load ptr, ptr %c
  %e = load ptr, ptr %d
  %f = load ptr, ptr %e
  ret ptr %f
}

; REMARK: => deeper_than_a_summary {{escapes|outlives-function}}:
define ptr @deeper_than_a_summary() {
  %p = call ptr @_d_allocmemory(i64 8)
  store ptr %p, ptr %p
  %q = call ptr @fifth(ptr %p)
  ret ptr %q
}

define void @apply(ptr %callback, ptr %argument) {
  call void %callback(ptr %argument)
  ret void
}

define void @clear(ptr %p) {
  store i8 0, ptr %p
  ret void
}

; REMARK: => callback_borrows fixed:
define void @callback_borrows() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @apply(ptr @clear, ptr %p)
  ret void
}

; REMARK: => callback_keeps escapes:
define void @callback_keeps(i1 %c) {
  %p = call ptr @_d_allocmemory(i64 8)
  %f = select i1 %c, ptr @clear, ptr @keep
  call void @apply(ptr %f, ptr %p)
  ret void
}

define weak void @replaceable(ptr %p) {
  ret void
}

; REMARK: => weak_callee escapes: {{.*}}passed to replaceable (which the linker may replace)
define void @weak_callee() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @replaceable(ptr %p)
  ret void
}

define available_externally void @elsewhere(ptr %p) {
  ret void
}

; REMARK: => borrowed_body escapes:
define void @borrowed_body() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @elsewhere(ptr %p)
  ret void
}

@global = external global ptr
declare ptr @_d_allocmemory(i64)
declare void @keep(ptr) nocallback
