; An optnone function is left alone.
; RUN: %opt -passes=drtopt -S %s | FileCheck %s
; RUN: %opt -O2 -S %s | FileCheck %s

declare ptr @GC_malloc(i64)

; CHECK-LABEL: @untouched(
; CHECK-NEXT: %unused = call ptr @GC_malloc(i64 8){{$}}
; CHECK-NEXT: %block = call ptr @GC_malloc(i64 16){{$}}
define i64 @untouched() noinline optnone {
  %unused = call ptr @GC_malloc(i64 8)
  %block = call ptr @GC_malloc(i64 16)
  %value = load i64, ptr %block
  ret i64 %value
}

; CHECK-LABEL: @twin(
; CHECK-NEXT: ret i64 0
define i64 @twin() noinline {
  %unused = call ptr @GC_malloc(i64 8)
  %block = call ptr @GC_malloc(i64 16)
  %value = load i64, ptr %block
  ret i64 %value
}
