; Where another library may replace an external function, its body proves nothing.
; RUN: %opt -passes=dgc2stack %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

define void @preemptable(ptr %p) {
  store i8 1, ptr %p
  ret void
}

define dso_local void @local(ptr %p) {
  store i8 1, ptr %p
  ret void
}

; REMARK: => calls_preemptable escapes: {{.*}}which the linker may replace
define void @calls_preemptable() {
  %p = call ptr @_d_allocmemory(i64 16)
  call void @preemptable(ptr %p)
  ret void
}

; REMARK: => calls_local fixed:
define void @calls_local() {
  %p = call ptr @_d_allocmemory(i64 16)
  call void @local(ptr %p)
  ret void
}

declare ptr @_d_allocmemory(i64)

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
