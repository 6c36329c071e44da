; A pointer is followed through integers and copies of bytes, and escapes where it cannot be.
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

; REMARK: => whole_integer escapes: {{.*}}stored in the global global
define void @whole_integer() {
  %p = call ptr @_d_allocmemory(i64 8)
  %n = ptrtoint ptr %p to i64
  store i64 %n, ptr @global
  ret void
}

; REMARK: => disguised escapes: {{.*}}used as a number
define i64 @disguised() {
  %p = call ptr @_d_allocmemory(i64 8)
  %n = ptrtoint ptr %p to i64
  %hidden = xor i64 %n, 85
  ret i64 %hidden
}

; REMARK: => narrowed escapes:
define i32 @narrowed() {
  %p = call ptr @_d_allocmemory(i64 8)
  %n = ptrtoint ptr %p to i32
  ret i32 %n
}

; REMARK: => as_index escapes:
define ptr @as_index() {
  %p = call ptr @_d_allocmemory(i64 8)
  %n = ptrtoint ptr %p to i64
  %q = getelementptr i8, ptr null, i64 %n
  ret ptr %q
}

; REMARK: => alignment_test fixed:
define i1 @alignment_test() {
  %p = call ptr @_d_allocmemory(i64 8)
  %n = ptrtoint ptr %p to i64
  %low = and i64 %n, 7
  %c = icmp eq i64 %low, 0
  ret i1 %c
}

; REMARK: => distance_inside fixed:
define i64 @distance_inside(i64 %i) {
  %p = call ptr @_d_allocmemory(i64 64)
  %q = getelementptr i8, ptr %p, i64 %i
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %d = sub i64 %b, %a
  ret i64 %d
}

; REMARK: => distance_to_other escapes:
define i64 @distance_to_other(ptr %other) {
  %p = call ptr @_d_allocmemory(i64 64)
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %other to i64
  %d = sub i64 %a, %b
  ret i64 %d
}

; REMARK: => read_as_byte escapes: {{.*}}read as plain data
define i8 @read_as_byte() {
  %cell = alloca ptr
  %p = call ptr @_d_allocmemory(i64 8)
  store ptr %p, ptr %cell
  %part = getelementptr i8, ptr %cell, i64 7
  %byte = load i8, ptr %part
  ret i8 %byte
}

; REMARK: => byte_beside_it fixed:
define i8 @byte_beside_it() {
  %cell = alloca [2 x ptr]
  %p = call ptr @_d_allocmemory(i64 8)
  store ptr %p, ptr %cell
  %part = getelementptr i8, ptr %cell, i64 8
  %byte = load i8, ptr %part
  ret i8 %byte
}

; REMARK: => read_as_double escapes:
define double @read_as_double() {
  %cell = alloca ptr
  %p = call ptr @_d_allocmemory(i64 8)
  store ptr %p, ptr %cell
  %d = load double, ptr %cell
  ret double %d
}

; REMARK: => copied_out escapes:
define void @copied_out(i64 %bytes) {
  %cell = alloca [4 x ptr]
  %p = call ptr @_d_allocmemory(i64 8)
  %last = getelementptr ptr, ptr %cell, i64 3
  store ptr %p, ptr %last
  call void @llvm.memcpy.p0.p0.i64(ptr @global, ptr %cell, i64 %bytes, i1 false)
  ret void
}

; REMARK: => copy_stops_short fixed:
define void @copy_stops_short() {
  %cell = alloca [4 x ptr]
  %p = call ptr @_d_allocmemory(i64 8)
  %last = getelementptr ptr, ptr %cell, i64 3
  store ptr %p, ptr %last
  call void @llvm.memcpy.p0.p0.i64(ptr @global, ptr %cell, i64 24, i1 false)
  ret void
}

; REMARK: => slice_copied_out escapes:
define void @slice_copied_out() {
  %cell = alloca ptr
  %p = call ptr @_d_allocmemory(i64 8)
  store ptr %p, ptr %cell
  call void @_d_array_slice_copy(ptr @global, i64 1, ptr %cell, i64 1, i64 8)
  ret void
}

; REMARK: => variable_index escapes:
define void @variable_index(i64 %i) {
  %cell = alloca [4 x ptr]
  %p = call ptr @_d_allocmemory(i64 8)
  %last = getelementptr ptr, ptr %cell, i64 3
  store ptr %p, ptr %last
  %any = getelementptr ptr, ptr %cell, i64 %i
  %q = load ptr, ptr %any
  store ptr %q, ptr @global
  ret void
}

; REMARK: => in_vector escapes:
define void @in_vector() {
  %p = call ptr @_d_allocmemory(i64 8)
  %v = insertelement <2 x ptr> zeroinitializer, ptr %p, i32 1
  store <2 x ptr> %v, ptr @global
  ret void
}

; REMARK: => in_large_aggregate escapes:
define [40 x ptr] @in_large_aggregate() {
  %p = call ptr @_d_allocmemory(i64 8)
  %all = insertvalue [40 x ptr] zeroinitializer, ptr %p, 30
  ret [40 x ptr] %all
}

; REMARK: => exchanged escapes: {{.*}}used in a way that the analysis does not follow
define void @exchanged() {
  %p = call ptr @_d_allocmemory(i64 8)
  %old = atomicrmw xchg ptr @global, ptr %p seq_cst
  ret void
}

@global = external global ptr
declare ptr @_d_allocmemory(i64)
declare void @_d_array_slice_copy(ptr, i64, ptr, i64, i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
