; A class from another module may have a destructor or come from malloc, so it is never freed early.
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

@Foreign = external global i8
!llvm.ldc.classinfo.Foreign = !{!0}
!0 = !{[8192 x i8] undef, i1 false}

; REMARK: => large too-large:
define void @large() {
  %p = call ptr @_d_allocclass(ptr @Foreign)
  call void @borrow(ptr %p)
  ret void
}

declare ptr @_d_allocclass(ptr)
declare void @borrow(ptr nocapture) nocallback
