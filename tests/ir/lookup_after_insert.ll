; NaN does not equal itself, so a floating key that was inserted need not be found.
; RUN: %opt -passes='simplify-drtcalls' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

declare ptr @_D4core8internal5newaa__T9_d_aaGetYTdTiZ(ptr, double, ptr)

define ptr @_D4core8internal5newaa__T7_d_aaInHTHdiTdTiTdZ(ptr %table, double %key) noinline {
  %entry = load ptr, ptr %table
  ret ptr %entry
}

define ptr @after_insert(ptr %variable, ptr %table, double %key) {
  %found = alloca i8
  call ptr @_D4core8internal5newaa__T9_d_aaGetYTdTiZ(ptr %variable, double %key, ptr %found)
  %value = call ptr @_D4core8internal5newaa__T7_d_aaInHTHdiTdTiTdZ(ptr %table, double %key)
  ret ptr %value
}

; REMARK: => after_lookup lookup:
define ptr @after_lookup(ptr %table, double %key) {
  call ptr @_D4core8internal5newaa__T7_d_aaInHTHdiTdTiTdZ(ptr %table, double %key)
  %value = call ptr @_D4core8internal5newaa__T7_d_aaInHTHdiTdTiTdZ(ptr %table, double %key)
  ret ptr %value
}
