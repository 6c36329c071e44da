; A slice copy is a memcpy behind each check that cannot be proved. The call reports a failure.
; RUN: %opt -passes=simplify-drtcalls -S %s | FileCheck %s

; CHECK-LABEL: @proved(
; CHECK-NOT: {{icmp|@_d_array_slice_copy}}
; CHECK: @llvm.memcpy{{.*}}%to, {{.*}}@global, i64 8,
; CHECK-NEXT: ret void
define void @proved() {
  %to = alloca [2 x i32]
  call void @_d_array_slice_copy(ptr %to, i64 2, ptr @global, i64 2, i64 4)
  ret void
}

; CHECK-LABEL: @lengths_may_differ(
; CHECK: icmp eq i64 %n, 2
; CHECK-NOT: icmp
; CHECK-DAG: @llvm.memcpy
; CHECK-DAG: call void @_d_array_slice_copy(
define void @lengths_may_differ(i64 %n) {
  %to = alloca [2 x i32]
  call void @_d_array_slice_copy(ptr %to, i64 %n, ptr @global, i64 2, i64 4)
  ret void
}

; CHECK-LABEL: @may_overlap(
; CHECK: %[[BYTES:.*]] = mul i64 %n, %size
; CHECK: %[[TO_END:.*]] = getelementptr i8, ptr %to, i64 %[[BYTES]]
; CHECK: icmp ule ptr %[[TO_END]], %from
; CHECK: %[[FROM_END:.*]] = getelementptr i8, ptr %from, i64 %[[BYTES]]
; CHECK: icmp ule ptr %[[FROM_END]], %to
; CHECK-DAG: @llvm.memcpy{{.*}}%to, {{.*}}%from, i64 %[[BYTES]],
; CHECK-DAG: call void @_d_array_slice_copy(
define void @may_overlap(ptr %to, ptr %from, i64 %n, i64 %size) {
  call void @_d_array_slice_copy(ptr %to, i64 %n, ptr %from, i64 %n, i64 %size)
  ret void
}

; CHECK-LABEL: @within_one_array(
; CHECK: call void @_d_array_slice_copy(
define void @within_one_array() {
  %s = call { i64, ptr } @_d_newarrayT(ptr @_D11TypeInfo_Ai6__initZ, i64 4)
  %to = extractvalue { i64, ptr } %s, 1
  %from = extractvalue { i64, ptr } %s, 1
  call void @_d_array_slice_copy(ptr %to, i64 2, ptr %from, i64 2, i64 4)
  ret void
}

@_D11TypeInfo_Ai6__initZ = external global i8
@global = external global ptr
declare void @_d_array_slice_copy(ptr, i64, ptr, i64, i64)
declare { i64, ptr } @_d_newarrayT(ptr, i64)
