; The reasons that no other test in this folder gives.
; RUN: echo 'version = 1' > %t.toml
; RUN: echo 'alignment = 8' >> %t.toml
; RUN: echo 'allocator = [{ name = "table", signature = "ptr(size, size)", size = { count = 0, argument = 1 } }]' >> %t.toml
; RUN: %opt -passes='dgc2stack<runtime=%t.toml>' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

; REMARK: => both_factors_vary unknown-size:
declare ptr @table(i64, i64)
define void @both_factors_vary(i64 %count, i64 %each) {
  %p = call ptr @table(i64 %count, i64 %each)
  call void @borrow(ptr %p)
  ret void
}

; A function that drops its own result has no finished copy to call.
; REMARK: => own_result outlives-function:
define ptr @own_result(i1 %c) {
  br i1 %c, label %deeper, label %done
deeper:
  %dropped = call ptr @own_result(i1 false)
  call void @borrow(ptr %dropped)
  br label %done
done:
  %p = call ptr @_d_allocmemory(i64 8)
  ret ptr %p
}

declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture)
