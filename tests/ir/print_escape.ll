; The printer shows summaries and verdicts, and changes nothing.
; RUN: %opt -passes='print<drt-escape>' -S %s -o %t.ll 2>&1 | FileCheck %s
; RUN: %stock_opt -S %s | diff - %t.ll

; CHECK-LABEL: function shuffle
; CHECK-DAG: summary: t1 <- p0[8]
; CHECK-DAG: summary: result0 <- t1
; CHECK-DAG: summary: p0[0] <- p1
; CHECK-DAG: summary: p2 escapes
define ptr @shuffle(ptr %pair, ptr %stored, ptr %published) {
  store ptr %stored, ptr %pair
  store ptr %published, ptr @global
  %field = getelementptr i8, ptr %pair, i64 8
  %second = load ptr, ptr %field
  ret ptr %second
}

; CHECK-LABEL: function caller
; CHECK-DAG: site _d_allocmemory: promoted to the stack (16 bytes)
; CHECK-DAG: site _d_allocmemory: kept on the heap: it escapes: passed to shuffle, then stored in the global global
define void @caller() {
  %pair = call ptr @_d_allocmemory(i64 16)
  %published = call ptr @_d_allocmemory(i64 8)
  call ptr @shuffle(ptr %pair, ptr null, ptr %published)
  ret void
}

@global = external global ptr
declare ptr @_d_allocmemory(i64)
