; A copy that takes its caller's memory gives each block its own bytes, and promises nothing about its effects.
; RUN: %opt -passes=dgc2stack -S %s | FileCheck %s

define ptr @make_pair() memory(inaccessiblemem: readwrite) {
  %first = call ptr @_d_allocmemory(i64 16)
  %second = call ptr @_d_allocmemory(i64 16)
  store ptr %second, ptr %first
  ret ptr %first
}

; CHECK-LABEL: @drops_pair(
; CHECK: call ptr @make_pair.arena(ptr {{.*}}%promoted){{$}}
define i1 @drops_pair() {
  %first = call ptr @make_pair() memory(inaccessiblemem: readwrite)
  %second = load ptr, ptr %first
  %same = icmp eq ptr %first, %second
  ret i1 %same
}

; Another object's copy of it might keep the holder that it makes.
define weak_odr ptr @make_holder() {
  %holder = call ptr @gc_malloc(i64 4096, i32 0, ptr null)
  ret ptr %holder
}

; CHECK-LABEL: @fills_holder(
; CHECK: call ptr @make_holder.pinned()
define i8 @fills_holder() {
  %holder = call ptr @make_holder()
  %p = call ptr @_d_allocmemory(i64 16)
  store ptr %p, ptr %holder
  ret i8 0
}

; CHECK: define internal ptr @make_pair.arena(ptr %{{[0-9]+}})

declare ptr @_d_allocmemory(i64)
declare ptr @gc_malloc(i64, i32, ptr)
