; available_externally definitions become declarations, and what only they used goes. Not before LTO.
; RUN: %opt -passes=strip-externals -S %s | FileCheck %s --implicit-check-not=helper --implicit-check-not=unused
; RUN: %opt -passes='thinlto-pre-link<O2>' -S %s | FileCheck %s --check-prefix=KEPT
; RUN: %opt -passes='lto-pre-link<O2>' -S %s | FileCheck %s --check-prefix=KEPT
; RUN: %opt -passes='strip-externals<no-strip-externals>' -S %s | FileCheck %s --check-prefix=KEPT

; CHECK: @table = external constant i32
@table = available_externally constant i32 7
@unused = available_externally constant i32 8

define linkonce_odr void @helper(ptr %p) noinline {
  call void @keep(ptr %p)
  ret void
}

; CHECK: declare void @imported(ptr)
; KEPT: define available_externally void @imported(
define available_externally void @imported(ptr %p) noinline {
  call void @helper(ptr %p)
  ret void
}

; CHECK: define void @user()
define void @user() {
  call void @imported(ptr @table)
  ret void
}

declare void @keep(ptr) nocallback
