; An answer is reused only for the same table, in the same run of a loop, with no write that could matter.
; RUN: %opt -passes='simplify-drtcalls<no-attributes>' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: FileCheck %s < %t.ll

; `key in table` for `int[int]`. A module that has been optimised may have inlined code that changes tables.
declare ptr @_D4core8internal5newaa__T7_d_aaInHTHiiTiTiTiZ(ptr, i32) noinline nounwind memory(read)

; REMARK: => hoisted lookup:
; CHECK-LABEL: @hoisted(
; CHECK: {{^}}inner:
; CHECK-DAG: phi i1 [ false, %outer ]
; CHECK-DAG: icmp eq ptr %table,
define void @hoisted(i32 %key) {
  br label %outer
outer:
  call void @work()
  %table = load ptr, ptr @global
  br label %inner
inner:
  %found = call ptr @_D4core8internal5newaa__T7_d_aaInHTHiiTiTiTiZ(ptr %table, i32 %key)
  %c = load i1, ptr %found
  br i1 %c, label %inner, label %outer
}

define void @key_differs_each_round(ptr %table) {
entry:
  br label %loop
loop:
  %key = phi i32 [ 0, %entry ], [ %next, %loop ]
  %found = call ptr @_D4core8internal5newaa__T7_d_aaInHTHiiTiTiTiZ(ptr %table, i32 %key)
  %next = load i32, ptr %found
  br label %loop
}

define ptr @store_may_change_table(ptr %table, ptr %anywhere) {
  %first = call ptr @_D4core8internal5newaa__T7_d_aaInHTHiiTiTiTiZ(ptr %table, i32 1)
  store ptr %first, ptr %anywhere
  %second = call ptr @_D4core8internal5newaa__T7_d_aaInHTHiiTiTiTiZ(ptr %table, i32 1)
  ret ptr %second
}

define ptr @synchronizes(ptr %table) {
  %first = call ptr @_D4core8internal5newaa__T7_d_aaInHTHiiTiTiTiZ(ptr %table, i32 1)
  store atomic i32 1, ptr %first seq_cst, align 4
  %second = call ptr @_D4core8internal5newaa__T7_d_aaInHTHiiTiTiTiZ(ptr %table, i32 1)
  ret ptr %second
}

@global = external global ptr
declare void @work() nocallback
