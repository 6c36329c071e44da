; A concatenation is merged only into an append that follows at once and is its one user.
; RUN: %opt -passes='simplify-drtcalls' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

declare { i64, ptr } @_D4core8internal5array13concatenation__T14_d_arraycatnTXHTAiTiTAiTiZ({ i64, ptr }, i32)
declare ptr @_D4core8internal5array9appending__T18_d_arrayappendcTX_HTAiZ(ptr, i64, i1)

define ptr @_D4core8internal5array9appending__T17_d_arrayappendcTXHTAiZ(ptr %array, i64 %n) {
  %same = call ptr @_D4core8internal5array9appending__T18_d_arrayappendcTX_HTAiZ(ptr %array, i64 %n, i1 false)
  ret ptr %same
}

define ptr @_D4core8internal5array9appending__T15_d_arrayappendTHTAiZ(ptr %array, { i64, ptr } %more) {
  %n = extractvalue { i64, ptr } %more, 0
  %same = call ptr @_D4core8internal5array9appending__T17_d_arrayappendcTXHTAiZ(ptr %array, i64 %n)
  ret ptr %same
}

; REMARK: => at_once append-concat:
define void @at_once(ptr %array, { i64, ptr } %some) {
  %both = call { i64, ptr } @_D4core8internal5array13concatenation__T14_d_arraycatnTXHTAiTiTAiTiZ({ i64, ptr } %some, i32 1)
  call ptr @_D4core8internal5array9appending__T15_d_arrayappendTHTAiZ(ptr %array, { i64, ptr } %both)
  ret void
}

define void @write_between(ptr %array, { i64, ptr } %some) {
  %both = call { i64, ptr } @_D4core8internal5array13concatenation__T14_d_arraycatnTXHTAiTiTAiTiZ({ i64, ptr } %some, i32 1)
  store i32 0, ptr @global
  call ptr @_D4core8internal5array9appending__T15_d_arrayappendTHTAiZ(ptr %array, { i64, ptr } %both)
  ret void
}

define { i64, ptr } @used_again(ptr %array, { i64, ptr } %some) {
  %both = call { i64, ptr } @_D4core8internal5array13concatenation__T14_d_arraycatnTXHTAiTiTAiTiZ({ i64, ptr } %some, i32 1)
  call ptr @_D4core8internal5array9appending__T15_d_arrayappendTHTAiZ(ptr %array, { i64, ptr } %both)
  ret { i64, ptr } %both
}

@global = external global ptr
