; A block of a fixed size becomes an aligned static slot that is initialised at its site.
; RUN: %opt -passes='dgc2stack,simplifycfg' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: FileCheck %s < %t.ll

; It may hold pointers, so the collector must see them until its last use, and not after.
; REMARK: => closure_frame fixed: promoted to the stack (24 bytes)
; CHECK-LABEL: @closure_frame(
; CHECK-NEXT: %promoted = alloca [32 x i8], align 32
; CHECK-NEXT: call void @work()
; CHECK-NEXT: call void @llvm.lifetime.start.p0({{.*}}%promoted)
; CHECK-NEXT: call void asm sideeffect "", {{.*}}%promoted)
; CHECK-NEXT: call void @borrow(ptr {{.*}}%promoted)
; CHECK-NEXT: call void asm sideeffect "", {{.*}}%promoted)
; CHECK-NEXT: @llvm.memset{{.*}}%promoted, i8 0, i64 32, i1 true)
; CHECK-NEXT: call void @llvm.lifetime.end.p0({{.*}}%promoted)
; CHECK-NEXT: call void @work()
define void @closure_frame() {
  call void @work()
  %p = call ptr @_d_allocmemory(i64 24)
  call void @borrow(ptr %p)
  call void @work()
  ret void
}

; REMARK: => becomes_a_register fixed:
; CHECK-LABEL: @becomes_a_register(
; CHECK-NEXT: ret i64 %x
define i64 @becomes_a_register(i64 %x) {
  %p = call ptr @_d_allocmemoryT(ptr @_D10TypeInfo_l6__initZ)
  store i64 %x, ptr %p
  %y = load i64, ptr %p
  ret i64 %y
}

; REMARK: => zeroed_each_round fixed: promoted to the stack (40 bytes)
; CHECK-LABEL: @zeroed_each_round(
; CHECK: alloca
; CHECK: loop:
; CHECK: @llvm.memset{{.*}}%promoted, i8 0, i64 40,
; CHECK: @borrow
define void @zeroed_each_round() {
  br label %loop
loop:
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D11TypeInfo_Ai6__initZ, i64 10)
  %p = extractvalue { i64, ptr } %s, 1
  call void @borrow(ptr %p)
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  ret void
}

; REMARK: => chars_start_invalid fixed:
; CHECK-LABEL: @chars_start_invalid(
; CHECK: @llvm.memset{{.*}}%promoted, i8 -1, i64 33,
define void @chars_start_invalid() {
  %s = call { i64, ptr } @_d_newarrayiT(ptr @_D11TypeInfo_Aa6__initZ, i64 33)
  %p = extractvalue { i64, ptr } %s, 1
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => floats_start_as_nan fixed:
; CHECK-LABEL: @floats_start_as_nan(
; CHECK: store i32 2143289344
define void @floats_start_as_nan() {
  %s = call { i64, ptr } @_d_newarrayiT(ptr @_D11TypeInfo_Af6__initZ, i64 9)
  %p = extractvalue { i64, ptr } %s, 1
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => tail_is_cleared fixed:
; CHECK-LABEL: @tail_is_cleared(
; CHECK-NOT: tail call
; CHECK: ret void
define void @tail_is_cleared() {
  %p = tail call ptr @_d_allocmemory(i64 8)
  tail call void @borrow(ptr %p)
  ret void
}

; REMARK: => invoked fixed:
; CHECK-LABEL: @invoked(
; CHECK-NOT: @_d_allocmemory
; CHECK: invoke void @borrow
; CHECK: @llvm.lifetime.end
; CHECK: landingpad
; CHECK: @llvm.lifetime.end
; CHECK: resume
define void @invoked() personality ptr @personality {
  %p = invoke ptr @_d_allocmemory(i64 8) to label %made unwind label %failed
made:
  invoke void @borrow(ptr %p) to label %done unwind label %failed
done:
  ret void
failed:
  %e = landingpad { ptr, i32 } cleanup
  call void @work()
  resume { ptr, i32 } %e
}

; REMARK: => no_bytes empty:
define void @no_bytes() {
  %p = call ptr @gc_malloc(i64 0, i32 0, ptr null)
  call void @borrow(ptr %p)
  ret void
}

; The size is 2^64 + 4.
; REMARK: => size_wraps {{too-large|early-free}}:
; CHECK-LABEL: @size_wraps(
; CHECK: @_d_newarrayT({{.*}} i64 4611686018427387905)
define void @size_wraps() {
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D11TypeInfo_Ai6__initZ, i64 4611686018427387905)
  %p = extractvalue { i64, ptr } %s, 1
  call void @borrow(ptr %p)
  ret void
}

@_D10TypeInfo_l6__initZ = external global i8
@_D11TypeInfo_Aa6__initZ = external global i8
@_D11TypeInfo_Af6__initZ = external global i8
@_D11TypeInfo_Ai6__initZ = external global i8
declare i1 @again() nocallback
declare i32 @personality(...)
declare ptr @_d_allocmemory(i64)
declare ptr @_d_allocmemoryT(ptr)
declare ptr @gc_malloc(i64, i32, ptr)
declare void @borrow(ptr nocapture) nocallback
declare void @work() nocallback
declare { i64, ptr } @_d_newarrayT(ptr, i64)
declare { i64, ptr } @_d_newarrayiT(ptr, i64)
