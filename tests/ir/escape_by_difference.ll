; The distance from null is the address itself.
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

; REMARK: => base_may_be_null escapes:
define void @base_may_be_null(i1 %c) {
  %p = call ptr @_d_allocmemory(i64 8)
  %base = select i1 %c, ptr %p, ptr null
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %base to i64
  %d = sub i64 %a, %b
  store i64 %d, ptr @global
  ret void
}

@global = external global ptr
declare ptr @_d_allocmemory(i64)
