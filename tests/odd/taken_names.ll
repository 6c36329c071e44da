; A rewrite is skipped if the module uses the name of a function that it needs for something else.
; RUN: %opt -passes='drtopt' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

@gc_free = global i32 0
declare void @gc_expandArrayUsed()
declare i32 @_d_newarrayU()

; REMARK: => large too-large:
define void @large() {
  %p = call ptr @_d_allocmemory(i64 8192)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => overwritten outlives-function:
define ptr @overwritten(ptr %from) {
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D11TypeInfo_Ai6__initZ, i64 2)
  %p = extractvalue { i64, ptr } %s, 1
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %from, i64 8, i1 false)
  ret ptr %p
}

; REMARK: => appends runtime-hook:
declare ptr @drtopt.v1.grow.ints(i64, ptr, i64) "drtopt-primitive"="1 grow 4 false"
define void @appends(i64 %length) {
  br label %loop
loop:
  call ptr @drtopt.v1.grow.ints(i64 %length, ptr null, i64 1)
  br label %loop
}

@_D11TypeInfo_Ai6__initZ = external global i8
declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare { i64, ptr } @_d_newarrayT(ptr, i64)
