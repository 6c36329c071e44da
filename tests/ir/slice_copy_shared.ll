; Many copies of run-time length in one function share their checks. One in a loop, or of a known length, has its own.
; RUN: %opt -passes=simplify-drtcalls -S %s | FileCheck %s

declare void @_d_array_slice_copy(ptr, i64, ptr, i64, i64)
declare i1 @again() nocallback

; CHECK-LABEL: define void @many(
; CHECK-COUNT-3: call void @drtopt.copy_slice(ptr %to, i64 %n, ptr %from, i64 %m,
; CHECK-NOT: @drtopt.copy_slice
; CHECK-COUNT-2: call void @llvm.memcpy
define void @many(ptr %to, i64 %n, ptr %from, i64 %m) {
entry:
  call void @_d_array_slice_copy(ptr %to, i64 %n, ptr %from, i64 %m, i64 1)
  call void @_d_array_slice_copy(ptr %to, i64 %n, ptr %from, i64 %m, i64 2)
  call void @_d_array_slice_copy(ptr %to, i64 %n, ptr %from, i64 %m, i64 4)
  call void @_d_array_slice_copy(ptr %to, i64 %n, ptr %from, i64 3, i64 1)
  br label %loop
loop:
  call void @_d_array_slice_copy(ptr %to, i64 %n, ptr %from, i64 %m, i64 1)
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define internal void @drtopt.copy_slice(
; CHECK: icmp eq i64
; CHECK-COUNT-2: icmp ule ptr
; CHECK-DAG: call void @llvm.memcpy
; CHECK-DAG: call void @_d_array_slice_copy(
