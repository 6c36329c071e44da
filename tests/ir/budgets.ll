; By default: 1024 bytes a frame, 1280 along a call chain with what aligning wastes, and a tenth of a frame that may recurse.
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: %opt -passes='dgc2stack<frame-budget=2048;chain-budget=4096;recursive-budget=256>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call {{.*}}@_d_allocmemory'
; CHECK: declare ptr @_d_allocmemory

; REMARK: => between_recursions.part fixed:

; REMARK: => fills_frame fixed:
define void @fills_frame() {
  %p = call ptr @_d_allocmemory(i64 1024)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => exceeds_frame too-large: kept on the heap: 1025 bytes
define void @exceeds_frame() {
  %p = call ptr @_d_allocmemory(i64 1025)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => fills_chain fixed:
define void @fills_chain() {
  %p = call ptr @_d_allocmemory(i64 176)
  call void @borrow(ptr %p)
  call void @fills_frame()
  ret void
}

; REMARK: => exceeds_chain budget:
define void @exceeds_chain() {
  %p = call ptr @_d_allocmemory(i64 48)
  call void @borrow(ptr %p)
  call void @fills_chain()
  ret void
}

; REMARK: => registers_are_spilled budget:
define i8 @registers_are_spilled(i8 %x) {
  %p = call ptr @_d_allocmemory(i64 48)
  store i8 %x, ptr %p
  call void @fills_chain()
  %y = load i8, ptr %p
  ret i8 %y
}

; REMARK: => small_recursive recursive-budget:
define void @small_recursive() {
  %p = call ptr @_d_allocmemory(i64 16)
  call void @small_recursive()
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => large_recursive fixed:
define void @large_recursive() {
  %own = alloca [160 x i8]
  %p = call ptr @_d_allocmemory(i64 16)
  call void @large_recursive()
  call void @borrow(ptr %own)
  call void @borrow(ptr %p)
  ret void
}

; Its callee is in another object, and may call back.
; REMARK: => calls_unknown recursive-budget: {{.*}} it calls unknown
declare void @unknown()
define void @calls_unknown() {
  %p = call ptr @_d_allocmemory(i64 16)
  call void @unknown()
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => ping recursive-budget:
define void @ping() {
  %p = call ptr @_d_allocmemory(i64 80)
  call void @pong()
  call void @borrow(ptr %p)
  ret void
}

define void @pong() {
  call void @ping()
  ret void
}

@table = global ptr @recurses_indirectly

; REMARK: => recurses_indirectly recursive-budget:
define void @recurses_indirectly(i16 %x) {
  %p = call ptr @_d_allocmemory(i64 80)
  %f = load ptr, ptr @table
  call void %f(i16 %x)
  call void @borrow(ptr %p)
  ret void
}

; The block's life has no such call, so it gets a frame of its own.
define void @between_recursions() {
  call void @between_recursions()
  %p = call ptr @_d_allocmemory(i64 256)
  call void @borrow(ptr %p)
  call void @between_recursions()
  ret void
}

declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
