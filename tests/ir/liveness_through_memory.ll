; A field stops holding the previous block only if all of it is sure to be replaced.
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

; REMARK: => partly_overwritten {{arena|escapes}}:
define void @partly_overwritten() {
  %cell = alloca ptr
  br label %loop
loop:
  %p = call ptr @_d_allocmemory(i64 16)
  store i8 0, ptr %cell
  %previous = load ptr, ptr %cell
  call void @borrow(ptr %previous)
  store ptr %p, ptr %cell
  br label %loop
}

; The store replaces the field of the new holder, and the load reads that of the old one.
; REMARK-DAG: => holders_take_turns keeps-alive:
; REMARK-DAG: => holders_take_turns arena:
define void @holders_take_turns() {
entry:
  br label %loop
loop:
  %old = phi ptr [ null, %entry ], [ %holder, %loop ]
  %holder = call ptr @_d_allocmemory(i64 8)
  %p = call ptr @_d_allocmemory(i64 16)
  store ptr %p, ptr %holder
  %previous = load ptr, ptr %old
  call void @borrow(ptr %previous)
  br label %loop
}

define void @set_first(ptr %result) {
  store i64 0, ptr %result
  call void @work()
  ret void
}

; REMARK: => result_replaces_all fixed:
define void @result_replaces_all() {
  %cell = alloca i64
  br label %loop
loop:
  %p = call ptr @_d_allocmemory(i64 16)
  call void @set_first(ptr sret(i64) %cell)
  %previous = load ptr, ptr %cell
  call void @borrow(ptr %previous)
  store ptr %p, ptr %cell
  br label %loop
}

; REMARK: => result_replaces_a_part arena:
define void @result_replaces_a_part() {
  %cells = alloca [2 x ptr]
  %second = getelementptr i8, ptr %cells, i64 8
  br label %loop
loop:
  %p = call ptr @_d_allocmemory(i64 16)
  call void @set_first(ptr sret(i64) %cells)
  %previous = load ptr, ptr %second
  call void @borrow(ptr %previous)
  store ptr %p, ptr %second
  br label %loop
}

; REMARK: => result_may_not_arrive arena:
define void @result_may_not_arrive() personality ptr @personality {
  %cell = alloca i64
  br label %loop
loop:
  %p = call ptr @_d_allocmemory(i64 16)
  invoke void @set_first(ptr sret(i64) %cell) to label %next unwind label %failed
next:
  store ptr %p, ptr %cell
  br label %loop
failed:
  %e = landingpad { ptr, i32 } cleanup
  %previous = load ptr, ptr %cell
  call void @borrow(ptr %previous)
  ret void
}

declare i32 @personality(...)
declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture readonly) nocallback
declare void @work() nocallback
