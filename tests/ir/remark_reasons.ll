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

; REMARK: => under_address_sanitizer unscanned-frame:
define void @under_address_sanitizer() sanitize_address {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @borrow(ptr %p)
  ret void
}

declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture nofree) nocallback

; `new S`, whose code cannot be copied.
define ptr @_D4core8lifetime__T11_d_newitemTZ() {
  call void @unique() noduplicate
  %p = call ptr @_d_allocmemory(i64 8)
  ret ptr %p
}

declare void @unique()

; REMARK: => hook_cannot_be_copied costly-copy:
define void @hook_cannot_be_copied() {
  %p = call ptr @_D4core8lifetime__T11_d_newitemTZ()
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => hook_is_in_another_object hook-elsewhere:
declare ptr @_D4core8lifetime__T11_d_newitemTTS1m1SZ()
define void @hook_is_in_another_object() {
  %p = call ptr @_D4core8lifetime__T11_d_newitemTTS1m1SZ()
  call void @borrow(ptr %p)
  ret void
}
