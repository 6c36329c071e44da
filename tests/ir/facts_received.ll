; A recorded fact of either version is believed only if it fits the declaration.
; RUN: %opt -passes='thinlto<O2>' -S %s | FileCheck %s

declare ptr @_d_allocmemory(i64)

define internal void @drtopt.wanted() {
  ret void
}
@llvm.compiler.used = appending global [1 x ptr] [ptr @drtopt.wanted], section "llvm.metadata"

; Version 2 is a summary.
; CHECK-LABEL: define void @call_borrows(
; CHECK: alloca
@drtopt.v2.summary.borrows = constant [161 x i8] c"{\22shape\22:{\22parameters\22:1,\22results\22:0,\22hash\22:48},\22temporaries\22:0,\22effects\22:[],\22leaves_fresh\22:false,\22leaves_buffers\22:false,\22calls_outside\22:false,\22collects\22:false}\00"
declare void @borrows(ptr)
define void @call_borrows() norecurse {
  %block = call ptr @_d_allocmemory(i64 8)
  call void @borrows(ptr %block)
  ret void
}

; CHECK-LABEL: define void @call_keeps(
; CHECK: call {{.*}}@_d_allocmemory
@drtopt.v2.summary.keeps = constant [184 x i8] c"{\22shape\22:{\22parameters\22:1,\22results\22:0,\22hash\22:48},\22temporaries\22:0,\22effects\22:[{\22Escape\22:{\22value\22:32}}],\22leaves_fresh\22:false,\22leaves_buffers\22:false,\22calls_outside\22:false,\22collects\22:false}\00"
declare void @keeps(ptr)
define void @call_keeps() norecurse {
  %block = call ptr @_d_allocmemory(i64 8)
  call void @keeps(ptr %block)
  ret void
}

; The two modules disagree about the parameters.
; CHECK-LABEL: define void @call_other_shape(
; CHECK: call {{.*}}@_d_allocmemory
@drtopt.v2.summary.other_shape = constant [161 x i8] c"{\22shape\22:{\22parameters\22:1,\22results\22:0,\22hash\22:49},\22temporaries\22:0,\22effects\22:[],\22leaves_fresh\22:false,\22leaves_buffers\22:false,\22calls_outside\22:false,\22collects\22:false}\00"
declare void @other_shape(ptr)
define void @call_other_shape() norecurse {
  %block = call ptr @_d_allocmemory(i64 8)
  call void @other_shape(ptr %block)
  ret void
}

; No summary assigns to a parameter.
; CHECK-LABEL: define void @call_malformed(
; CHECK: call {{.*}}@_d_allocmemory
@drtopt.v2.summary.malformed = constant [216 x i8] c"{\22shape\22:{\22parameters\22:1,\22results\22:0,\22hash\22:48},\22temporaries\22:0,\22effects\22:[{\22Copy\22:{\22to\22:32,\22from\22:1,\22shift\22:{\22at\22:0,\22stride\22:0}}}],\22leaves_fresh\22:false,\22leaves_buffers\22:false,\22calls_outside\22:false,\22collects\22:false}\00"
declare void @malformed(ptr)
define void @call_malformed() norecurse {
  %block = call ptr @_d_allocmemory(i64 8)
  call void @malformed(ptr %block)
  ret void
}

; Version 1 has the hash of the shape, and a bit for each parameter that is borrowed.
; CHECK-LABEL: define void @call_old_borrows(
; CHECK: alloca
@drtopt.v1.borrows.old_borrows = constant i64 u0x3000000001
declare void @old_borrows(ptr)
define void @call_old_borrows() norecurse {
  %block = call ptr @_d_allocmemory(i64 8)
  call void @old_borrows(ptr %block)
  ret void
}

; CHECK-LABEL: define void @call_old_keeps(
; CHECK: call {{.*}}@_d_allocmemory
@drtopt.v1.borrows.old_keeps = constant i64 u0x3000000000
declare void @old_keeps(ptr)
define void @call_old_keeps() norecurse {
  %block = call ptr @_d_allocmemory(i64 8)
  call void @old_keeps(ptr %block)
  ret void
}

; CHECK-LABEL: define void @call_old_other_shape(
; CHECK: call {{.*}}@_d_allocmemory
@drtopt.v1.borrows.old_other_shape = constant i64 u0x3100000001
declare void @old_other_shape(ptr)
define void @call_old_other_shape() norecurse {
  %block = call ptr @_d_allocmemory(i64 8)
  call void @old_other_shape(ptr %block)
  ret void
}
