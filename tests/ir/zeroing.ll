; An array of numbers is not zeroed if all of it is overwritten before any other use.
; RUN: %opt -passes='simplify-drtcalls' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: FileCheck %s < %t.ll

; REMARK: => overwritten zeroing:
; CHECK-LABEL: @overwritten(
; CHECK-NEXT: @_d_newarrayU(
; CHECK-NOT: call {{.*}}@_d_newarrayU(
define ptr @overwritten(ptr %from, i64 %n) {
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D11TypeInfo_Ai6__initZ, i64 %n)
  %p = extractvalue { i64, ptr } %s, 1
  %bytes = shl i64 %n, 2
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %from, i64 %bytes, i1 false)
  ret ptr %p
}

define ptr @partly(ptr %from, i64 %n) {
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D11TypeInfo_Ai6__initZ, i64 %n)
  %p = extractvalue { i64, ptr } %s, 1
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %from, i64 %n, i1 false)
  ret ptr %p
}

define ptr @read_first(ptr %from) {
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D11TypeInfo_Ai6__initZ, i64 4)
  %p = extractvalue { i64, ptr } %s, 1
  call void @borrow(ptr %p)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %from, i64 16, i1 false)
  ret ptr %p
}

define ptr @on_one_path(ptr %from, i1 %c) {
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D11TypeInfo_Ai6__initZ, i64 4)
  %p = extractvalue { i64, ptr } %s, 1
  br i1 %c, label %fill, label %done
fill:
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %from, i64 16, i1 false)
  br label %done
done:
  ret ptr %p
}

define ptr @copied_onto_itself() {
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D11TypeInfo_Ai6__initZ, i64 4)
  %p = extractvalue { i64, ptr } %s, 1
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 16, i1 false)
  ret ptr %p
}

; REMARK: => shorter_slice slice-copy:
declare void @_d_array_slice_copy(ptr, i64, ptr, i64, i64)
define ptr @shorter_slice(ptr %from) {
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D11TypeInfo_Ai6__initZ, i64 4)
  %p = extractvalue { i64, ptr } %s, 1
  call void @_d_array_slice_copy(ptr %p, i64 3, ptr %from, i64 3, i64 4)
  ret ptr %p
}

define ptr @scanned(ptr %from) {
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D12TypeInfo_APv6__initZ, i64 2)
  %p = extractvalue { i64, ptr } %s, 1
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %from, i64 16, i1 false)
  ret ptr %p
}

@_D11TypeInfo_Ai6__initZ = external global i8
@_D12TypeInfo_APv6__initZ = external global i8
declare void @borrow(ptr nocapture) nocallback
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare { i64, ptr } @_d_newarrayT(ptr, i64)
