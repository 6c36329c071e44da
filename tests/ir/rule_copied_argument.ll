; A callee that gets a copy of a block by `byval` must not move the block: its parameter points to the copy.
; RUN: %opt -passes=dgc2stack -S %s | FileCheck %s

; CHECK-LABEL: @by_value(
; CHECK: call void @may_keep_copy(
define void @by_value(i1 %keeps) {
  %block = call ptr @_d_allocmemory(i64 32)
  store i64 1, ptr %block
  call void @may_keep_copy(ptr byval([32 x i8]) %block, i1 %keeps)
  ret void
}

; CHECK-LABEL: @by_address(
; CHECK: call void @may_keep.moving(
define void @by_address(i1 %keeps) {
  %block = call ptr @_d_allocmemory(i64 32)
  store i64 1, ptr %block
  call void @may_keep(ptr %block, i1 %keeps)
  ret void
}

define void @may_keep_copy(ptr byval([32 x i8]) %copy, i1 %keeps) {
  br i1 %keeps, label %keep, label %done
keep:
  store ptr %copy, ptr @kept
  br label %done
done:
  ret void
}

define void @may_keep(ptr %block, i1 %keeps) {
  br i1 %keeps, label %keep, label %done
keep:
  store ptr %block, ptr @kept
  br label %done
done:
  ret void
}

@kept = global ptr null
declare ptr @_d_allocmemory(i64)
