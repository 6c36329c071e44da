; A block whose size varies uses a buffer when it fits. The count is tested, since the size may wrap.
; RUN: %opt -passes='dgc2stack<no-early-free>' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: FileCheck %s < %t.ll

; Subtracting 1 sends an empty array, which must be null, to the runtime.
; REMARK: => ints sized: promoted to the stack when it fits in [[#BYTES:]] bytes
; CHECK-LABEL: @ints(
; CHECK: alloca [[[#BYTES:]] x i8], align 64
; CHECK: %[[LAST:.*]] = {{sub i64 %n, 1|add i64 %n, -1}}
; CHECK: icmp ult i64 %[[LAST]], [[#div(BYTES, 4)]]
; CHECK-DAG: @llvm.memset{{.*}}%promoted, i8 0, i64 %
; CHECK-DAG: @_d_newarrayT(ptr {{.*}}, i64 %n)
define void @ints(i64 %n) {
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D11TypeInfo_Ai6__initZ, i64 %n)
  %p = extractvalue { i64, ptr } %s, 1
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => bounded sized: promoted to the stack when it fits in 32 bytes
define void @bounded(i64 %n) {
  %small = and i64 %n, 31
  %p = call ptr @_d_allocmemory(i64 %small)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => on_failure_path cold:
define void @on_failure_path(i64 %n, i1 %failed) {
  br i1 %failed, label %fail, label %done
fail:
  %p = call ptr @_d_allocmemory(i64 %n)
  call void @borrow(ptr %p)
  unreachable
done:
  ret void
}

@_D11TypeInfo_Ai6__initZ = external global i8
declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
declare { i64, ptr } @_d_newarrayT(ptr, i64)
