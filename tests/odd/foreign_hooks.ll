; A function is a hook only if it is the runtime's: a declaration with the right signature.
; RUN: %opt -passes=drtopt -S %s -o %t.ll
; RUN: %stock_opt -S %s | diff - %t.ll

declare ptr @_d_allocmemory(i32)
declare ptr @_d_newarrayT(ptr, i64)
declare i64 @_d_allocclass(ptr)
declare ptr @GC_malloc_atomic(i64, ...)
declare ptr @GC_malloc(i64)
declare void @_d_array_slice_copy(ptr, ptr)
declare ptr @_D4core8internal5array9appending__T17_d_arrayappendcTXHTAiTiZQBaFZv()
declare void @_D4core8internal5newaa__T7_d_aaInZ()
@gc_calloc = external global i8

define ptr @gc_malloc(i64 %size, i32 %flags, ptr %type) {
  call void @work()
  %p = load ptr, ptr @global
  ret ptr %p
}

define void @caller() {
  %a = call ptr @_d_allocmemory(i32 8)
  %b = call ptr @_d_newarrayT(ptr null, i64 8)
  %c = call i64 @_d_allocclass(ptr null)
  %d = call ptr (i64, ...) @GC_malloc_atomic(i64 8)
  %e = call ptr @gc_malloc(i64 8, i32 0, ptr null)
  %f = call ptr @gc_calloc(i64 8, i32 0, ptr null)
  %called_with_other_type = call ptr @GC_malloc()
  %in_bundle = call ptr @GC_malloc(i64 8) [ "deopt"() ]
  call void @keep(ptr @GC_malloc)
  call void @_d_array_slice_copy(ptr %a, ptr %b)
  call ptr @_D4core8internal5array9appending__T17_d_arrayappendcTXHTAiTiZQBaFZv()
  call void @_D4core8internal5newaa__T7_d_aaInZ()
  ret void
}

@global = external global ptr
declare void @keep(ptr)
declare void @work()
