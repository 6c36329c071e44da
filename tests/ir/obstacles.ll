; Blocks that must stay the collector's, although they do not escape.
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: FileCheck %s < %t.ll

; The size is in word 2 of a ClassInfo, and the flags are in word 13.
%ClassInfo = type { [2 x ptr], i64, [10 x ptr], i16 }
@Plain = global %ClassInfo { [2 x ptr] zeroinitializer, i64 24, [10 x ptr] zeroinitializer, i16 0 }
@Finalized = global %ClassInfo { [2 x ptr] zeroinitializer, i64 24, [10 x ptr] zeroinitializer, i16 256 }
@Com = global %ClassInfo { [2 x ptr] zeroinitializer, i64 24, [10 x ptr] zeroinitializer, i16 1 }
@Replaceable = weak global %ClassInfo { [2 x ptr] zeroinitializer, i64 24, [10 x ptr] zeroinitializer, i16 0 }
@Foreign = external global %ClassInfo
@ForeignFinalized = external global %ClassInfo
!llvm.ldc.classinfo.Foreign = !{!0}
!llvm.ldc.classinfo.ForeignFinalized = !{!1}
!0 = !{[3 x ptr] undef, i1 false}
!1 = !{[3 x ptr] undef, i1 true}

; REMARK: => plain fixed: promoted to the stack (24 bytes)
define void @plain() {
  %p = call ptr @_d_allocclass(ptr @Plain)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => destructor finalizer:
define void @destructor() {
  %p = call ptr @_d_allocclass(ptr @Finalized)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => com com-object:
define void @com() {
  %p = call ptr @_d_allocclass(ptr @Com)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => replaceable_class unknown-type:
define void @replaceable_class() {
  %p = call ptr @_d_allocclass(ptr @Replaceable)
  call void @borrow(ptr %p)
  ret void
}

; The metadata overlooks inherited destructors, so the program tests the flags.
; REMARK: => foreign sized:
; CHECK-LABEL: @foreign(
; CHECK: %[[FLAGS:.*]] = load i16, {{.*}}@Foreign, i64 104
; CHECK: and i16 %[[FLAGS]], 257
; CHECK: call {{.*}}@_d_allocclass(ptr {{.*}}@Foreign)
define void @foreign() {
  %p = call ptr @_d_allocclass(ptr @Foreign)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => foreign_destructor finalizer:
define void @foreign_destructor() {
  %p = call ptr @_d_allocclass(ptr @ForeignFinalized)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => read_by_destructor escapes:
; REMARK: => read_by_destructor finalizer:
define void @read_by_destructor() {
  %inner = call ptr @_d_allocmemory(i64 8)
  %p = call ptr @_d_allocclass(ptr @Finalized)
  %field = getelementptr i8, ptr %p, i64 16
  store ptr %inner, ptr %field
  ret void
}

; REMARK: => read_by_possible_destructor escapes:
; REMARK: => read_by_possible_destructor sized:
define void @read_by_possible_destructor() {
  %inner = call ptr @_d_allocmemory(i64 8)
  %p = call ptr @_d_allocclass(ptr @Foreign)
  %field = getelementptr i8, ptr %p, i64 16
  store ptr %inner, ptr %field
  ret void
}

; REMARK: => finalize_flag finalizer:
define void @finalize_flag() {
  %p = call ptr @gc_malloc(i64 8, i32 3, ptr null)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => variable_flags unknown-flags:
define void @variable_flags(i32 %flags) {
  %p = call ptr @gc_malloc(i64 8, i32 %flags, ptr null)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => synchronized escapes: {{.*}}passed to _d_monitorenter (which may give it a finaliser)
declare void @_d_monitorenter(ptr nocapture)
define void @synchronized() {
  %p = call ptr @_d_allocclass(ptr @Plain)
  call void @_d_monitorenter(ptr %p)
  ret void
}

; REMARK: => queried escapes: {{.*}}passed to gc_sizeOf (which needs a block of the collector's)
declare i64 @gc_sizeOf(ptr nocapture)
define i64 @queried() {
  %p = call ptr @_d_allocmemory(i64 8)
  %n = call i64 @gc_sizeOf(ptr %p)
  ret i64 %n
}

; REMARK: => freed escapes: {{.*}}passed to gc_free (which frees it)
declare void @gc_free(ptr nocapture)
define void @freed() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @gc_free(ptr %p)
  ret void
}

declare ptr @_d_allocclass(ptr)
declare ptr @_d_allocmemory(i64)
declare ptr @gc_malloc(i64, i32, ptr)
declare void @borrow(ptr nocapture) nocallback
