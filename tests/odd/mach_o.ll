; Mach-O has no weak aliases, so a pinned function is a private copy. One that cannot be copied is not relied on.
; RUN: %opt -passes=drtopt -S %s -o %t.ll
; RUN: FileCheck %s --implicit-check-not=' alias ' --implicit-check-not=interpret.pinned < %t.ll
; RUN: %llvm_bin/llc -filetype=obj %t.ll -o %t.o
target triple = "arm64-apple-macosx"

; CHECK: define weak_odr void @clear(
define weak_odr void @clear(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}

; CHECK-LABEL: @caller(
; CHECK: call void @clear.pinned(
define void @caller() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @clear(ptr %p)
  ret void
}

; A copy would jump into the original.
@labels = linkonce_odr constant [2 x ptr] [ptr blockaddress(@interpret, %write), ptr blockaddress(@interpret, %stop)]

define linkonce_odr void @interpret(ptr %p, i64 %operation) {
  %entry = getelementptr ptr, ptr @labels, i64 %operation
  %label = load ptr, ptr %entry
  indirectbr ptr %label, [label %write, label %stop]
write:
  store i8 1, ptr %p
  ret void
stop:
  ret void
}

define void @runs_interpreter(i64 %operation) {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @interpret(ptr %p, i64 %operation)
  ret void
}

; CHECK: define internal void @clear.pinned(

declare ptr @_d_allocmemory(i64)
