; Each function lets its inner block out by one rule of the solver, and by no other.
; RUN: %opt -passes='dgc2stack<no-rare-escape>' %save_remarks -disable-output %s
; RUN: %check_remarks

@global = external global ptr
declare ptr @_d_allocmemory(i64)

; REMARK: => control fixed:
define void @control() {
  %holder = alloca ptr
  %block = call ptr @_d_allocmemory(i64 8)
  store ptr %block, ptr %holder
  %loaded = load ptr, ptr %holder
  store i8 1, ptr %loaded
  ret void
}

; REMARK: => stored_in_global escapes:
define void @stored_in_global() {
  %block = call ptr @_d_allocmemory(i64 8)
  store ptr %block, ptr @global
  ret void
}

; The load comes first, so only a second pass over the steps finds what it gives.
; REMARK: => loaded_in_next_round escapes:
define void @loaded_in_next_round(i1 %again) {
entry:
  %holder = alloca ptr
  store ptr null, ptr %holder
  br label %loop
loop:
  %previous = load ptr, ptr %holder
  store ptr %previous, ptr @global
  %block = call ptr @_d_allocmemory(i64 8)
  store ptr %block, ptr %holder
  br i1 %again, label %loop, label %done
done:
  ret void
}

; REMARK-COUNT-2: => held_by_result outlives-function:
define ptr @held_by_result() {
  %holder = call ptr @_d_allocmemory(i64 8)
  %block = call ptr @_d_allocmemory(i64 8)
  store ptr %block, ptr %holder
  ret ptr %holder
}

; REMARK: => stored_behind_global escapes:
define void @stored_behind_global() {
  %holder = load ptr, ptr @global
  %block = call ptr @_d_allocmemory(i64 8)
  store ptr %block, ptr %holder
  ret void
}

; REMARK: => stored_at_any_index escapes:
define void @stored_at_any_index(i64 %index) {
  %holder = alloca [4 x ptr]
  %block = call ptr @_d_allocmemory(i64 8)
  %element = getelementptr ptr, ptr %holder, i64 %index
  store ptr %block, ptr %element
  %first = load ptr, ptr %holder
  store ptr %first, ptr @global
  ret void
}

; REMARK: => stored_in_parameter outlives-function:
define void @stored_in_parameter(ptr %holder) {
  %block = call ptr @_d_allocmemory(i64 8)
  store ptr %block, ptr %holder
  ret void
}

; REMARK: => passed_to_unknown_target escapes:
define void @passed_to_unknown_target() {
  %target = load ptr, ptr @global
  %block = call ptr @_d_allocmemory(i64 8)
  call void %target(ptr %block)
  ret void
}
