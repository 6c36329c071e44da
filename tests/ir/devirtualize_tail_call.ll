; A recursion that jumps through a function pointer keeps its indirect call while a link may follow, and so its jump.
; RUN: %opt -passes=drtopt -S %s | FileCheck %s

; CHECK-LABEL: @jumps(
; CHECK: tail call i32 %{{.*}}(
define i32 @jumps() {
  %cell = call ptr @_d_allocmemory(i64 8)
  call void @set(ptr %cell, ptr @jumps)
  %target = load ptr, ptr %cell
  %result = tail call i32 %target()
  ret i32 %result
}

; A link may yet make this one a jump.
; CHECK-LABEL: @unmarked(
; CHECK: call i32 %{{.*}}(
define i32 @unmarked() {
  %cell = call ptr @_d_allocmemory(i64 8)
  call void @set(ptr %cell, ptr @unmarked)
  %target = load ptr, ptr %cell
  %result = call i32 %target()
  ret i32 %result
}

; Another function of its cycle might jump.
; CHECK-LABEL: @calls(
; CHECK: call i32 %{{.*}}(
define i32 @calls() {
  %cell = call ptr @_d_allocmemory(i64 8)
  call void @set(ptr %cell, ptr @calls)
  %target = load ptr, ptr %cell
  %result = call i32 %target()
  %more = xor i32 %result, 1
  ret i32 %more
}

; With no result, there is nothing for a link to replace.
; CHECK-LABEL: @control(
; CHECK: call void @control(
define void @control() {
  %cell = call ptr @_d_allocmemory(i64 8)
  call void @set(ptr %cell, ptr @control)
  %target = load ptr, ptr %cell
  call void %target()
  call void @set(ptr %cell, ptr null)
  ret void
}

define void @set(ptr %cell, ptr %value) noinline {
  store ptr %value, ptr %cell
  ret void
}

declare ptr @_d_allocmemory(i64)
