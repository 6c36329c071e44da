; With room for one slot, two blocks share it only if their lives are apart.
; RUN: %opt -passes='dgc2stack<frame-budget=64>' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

; REMARK: => apart fixed:
; REMARK: => apart fixed:
define void @apart() {
  %a = call ptr @_d_allocmemory(i64 64)
  call void @borrow(ptr %a)
  call void @work()
  %b = call ptr @_d_allocmemory(i64 64)
  call void @borrow(ptr %b)
  ret void
}

; REMARK: => overlapping budget:
; REMARK: => overlapping fixed:
define void @overlapping() {
  %a = call ptr @_d_allocmemory(i64 64)
  %b = call ptr @_d_allocmemory(i64 64)
  call void @borrow(ptr %b)
  call void @borrow(ptr %a)
  ret void
}

; REMARK: => overlapping_in_memory budget:
; REMARK: => overlapping_in_memory fixed:
define void @overlapping_in_memory() {
  %cell = alloca ptr
  %a = call ptr @_d_allocmemory(i64 64)
  store ptr %a, ptr %cell
  call void @work()
  %b = call ptr @_d_allocmemory(i64 64)
  call void @borrow(ptr %b)
  %later = load ptr, ptr %cell
  call void @borrow(ptr %later)
  ret void
}

; REMARK: => overlapping_in_handler budget:
; REMARK: => overlapping_in_handler fixed:
define void @overlapping_in_handler() personality ptr @personality {
  %a = call ptr @_d_allocmemory(i64 64)
  call void @borrow(ptr %a)
  call void @work()
  %b = call ptr @_d_allocmemory(i64 64)
  invoke void @borrow(ptr %b) to label %done unwind label %handler
handler:
  %e = landingpad { ptr, i32 } cleanup
  call void @borrow(ptr %a)
  br label %done
done:
  ret void
}

; REMARK: => overlapping_round_a_loop budget:
; REMARK: => overlapping_round_a_loop fixed:
define void @overlapping_round_a_loop() {
  %a = call ptr @_d_allocmemory(i64 64)
  br label %loop
loop:
  call void @borrow(ptr %a)
  call void @work()
  %b = call ptr @_d_allocmemory(i64 64)
  call void @borrow(ptr %b)
  br label %loop
}

declare i32 @personality(...)
declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
declare void @work() nocallback
