; Address spaces, vectors of pointers, scalable vectors and empty aggregates.
; RUN: %opt -passes='drtopt' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
target triple = "aarch64-linux-gnu"

; REMARK: => other_address_space escapes:
define void @other_address_space() {
  %p = call ptr @_d_allocmemory(i64 16)
  %far = addrspacecast ptr %p to ptr addrspace(1)
  store ptr addrspace(1) %far, ptr @global
  ret void
}

; REMARK: => stored_in_other_address_space {{escapes|outlives-function}}:
define void @stored_in_other_address_space(ptr addrspace(1) %place) {
  %p = call ptr @_d_allocmemory(i64 16)
  store ptr %p, ptr addrspace(1) %place
  ret void
}

; REMARK: => vector_of_addresses outlives-function:
define <2 x ptr> @vector_of_addresses(<2 x i64> %offsets) {
  %p = call ptr @_d_allocmemory(i64 16)
  %both = getelementptr i8, ptr %p, <2 x i64> %offsets
  ret <2 x ptr> %both
}

; REMARK: => scalable_load escapes:
define void @scalable_load() {
  %cells = alloca [64 x ptr]
  %p = call ptr @_d_allocmemory(i64 16)
  %cell = getelementptr ptr, ptr %cells, i64 9
  store ptr %p, ptr %cell
  %all = load <vscale x 2 x ptr>, ptr %cells
  store <vscale x 2 x ptr> %all, ptr @global
  ret void
}

; REMARK: => scalable_offset escapes:
define void @scalable_offset() {
  %cells = alloca [64 x ptr]
  %p = call ptr @_d_allocmemory(i64 16)
  %cell = getelementptr ptr, ptr %cells, i64 4
  store ptr %p, ptr %cell
  %somewhere = getelementptr <vscale x 2 x i64>, ptr %cells, i64 1
  %q = load ptr, ptr %somewhere
  store ptr %q, ptr @global
  ret void
}

; REMARK: => scalable_splat escapes:
define <vscale x 2 x ptr> @scalable_splat() {
  %p = call ptr @_d_allocmemory(i64 16)
  %one = insertelement <vscale x 2 x ptr> poison, ptr %p, i64 0
  %all = shufflevector <vscale x 2 x ptr> %one, <vscale x 2 x ptr> poison, <vscale x 2 x i32> zeroinitializer
  ret <vscale x 2 x ptr> %all
}

; REMARK: => scalable_numbers fixed:
define <vscale x 4 x i32> @scalable_numbers({ <vscale x 4 x i32>, <vscale x 4 x i32> } %pair) {
  %spill = alloca <vscale x 4 x i32>
  %v = extractvalue { <vscale x 4 x i32>, <vscale x 4 x i32> } %pair, 1
  %p = call ptr @_d_allocmemory(i64 256)
  store <vscale x 4 x i32> %v, ptr %p
  store <vscale x 4 x i32> %v, ptr %spill
  %w = load <vscale x 4 x i32>, ptr %p
  ret <vscale x 4 x i32> %w
}

define ptr @after_nothing({} %nothing, { [0 x ptr], ptr } %pair) {
  %p = extractvalue { [0 x ptr], ptr } %pair, 1
  ret ptr %p
}

; REMARK: => empty_aggregates outlives-function:
define ptr @empty_aggregates() {
  %p = call ptr @_d_allocmemory(i64 16)
  %pair = insertvalue { [0 x ptr], ptr } poison, ptr %p, 1
  %q = call ptr @after_nothing({} zeroinitializer, { [0 x ptr], ptr } %pair)
  ret ptr %q
}

@global = external global ptr
declare ptr @_d_allocmemory(i64)
