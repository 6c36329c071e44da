; No slot is in a frame while that frame makes a call that may lead back to it.
; RUN: %opt -passes='dgc2stack<no-outline>' %save_remarks -disable-output %s
; RUN: %check_remarks

declare ptr @_d_allocmemory(i64)
declare void @out_of_sight()
declare void @never_calls_back() nocallback
declare void @borrow(ptr nocapture readonly) nocallback nofree nounwind memory(argmem: read)

; REMARK: => control fixed:
define void @control() {
  %block = call ptr @_d_allocmemory(i64 32)
  call void @never_calls_back()
  call void @borrow(ptr %block)
  ret void
}

; REMARK: => recursive recursive-budget:
define void @recursive() {
  %block = call ptr @_d_allocmemory(i64 32)
  call void @recursive()
  call void @borrow(ptr %block)
  ret void
}

; REMARK: => calls_out_of_sight recursive-budget:
define void @calls_out_of_sight() {
  %block = call ptr @_d_allocmemory(i64 32)
  call void @out_of_sight()
  call void @borrow(ptr %block)
  ret void
}

define void @go_between() noinline {
  call void @out_of_sight()
  ret void
}

; REMARK: => callee_calls_out_of_sight recursive-budget:
define void @callee_calls_out_of_sight() {
  %block = call ptr @_d_allocmemory(i64 32)
  call void @go_between()
  call void @borrow(ptr %block)
  ret void
}

; These would be spilled across the call.
; REMARK: => registers recursive-budget:
define i128 @registers(i128 %value) {
  %block = call ptr @_d_allocmemory(i64 64)
  store i128 %value, ptr %block
  call void @out_of_sight()
  %read = load i128, ptr %block
  ret i128 %read
}

; A large frame may grow by a tenth, unless a tail call ends it.
; REMARK: => large_frame fixed:
define void @large_frame() {
  %variable = alloca [1000 x i8]
  call void @borrow(ptr %variable)
  %block = call ptr @_d_allocmemory(i64 16)
  call void @borrow(ptr %block)
  call void @out_of_sight()
  ret void
}

; REMARK: => tail_call recursive-budget:
define void @tail_call() {
  %variable = alloca [1000 x i8]
  call void @borrow(ptr %variable)
  %block = call ptr @_d_allocmemory(i64 16)
  call void @borrow(ptr %block)
  tail call void @out_of_sight()
  ret void
}
