; LLVM says `nocapture` of some C functions that return their argument.
; RUN: %opt -passes='dgc2stack<no-rare-escape>' %save_remarks -disable-output %s
; RUN: %check_remarks

target triple = "x86_64-unknown-linux-gnu"

declare ptr @_d_allocmemory(i64)
declare ptr @ctermid(ptr nocapture) nofree nounwind

; REMARK: => result_dropped fixed:
define void @result_dropped() {
  %block = call ptr @_d_allocmemory(i64 16)
  call ptr @ctermid(ptr %block)
  ret void
}

; REMARK: => result_returned {{escapes|outlives-function}}:
define ptr @result_returned() {
  %block = call ptr @_d_allocmemory(i64 16)
  %name = call ptr @ctermid(ptr %block)
  ret ptr %name
}
