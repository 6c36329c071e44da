; A type that the module does not describe, or describes in another form, stays on the heap.
; RUN: %opt -passes=drtopt %save_remarks -disable-output %s
; RUN: %print_remarks | FileCheck %s --implicit-check-not='=>'
; CHECK-COUNT-9: => undescribed unknown-type:

%Opaque = type opaque
@Bare = external global %Opaque
@Empty = external global i8
@Text = external global i8
@Scalable = external global i8
@Short = global i8 0
@_D14TypeInfo_AS1m6__initZ = external global i8
@_D12TypeInfo_AQz6__initZ = external global i8
@ArrayOfItself = global [3 x ptr] [ptr @_D14TypeInfo_Const6__vtblZ, ptr null, ptr @ArrayOfItself]
@_D14TypeInfo_Const6__vtblZ = external constant i8

!llvm.ldc.classinfo.Empty = !{!0}
!llvm.ldc.classinfo.Text = !{!1}
!llvm.ldc.typeinfo.Scalable = !{!2}
!0 = !{}
!1 = !{!"text", null}
!2 = !{<vscale x 4 x i32> undef}

define void @undescribed(ptr %type) {
  call ptr @_d_allocclass(ptr @Bare)
  call ptr @_d_allocclass(ptr @Empty)
  call ptr @_d_allocclass(ptr @Text)
  call ptr @_d_allocclass(ptr @Short)
  call ptr @_d_allocclass(ptr %type)
  call ptr @_d_allocmemoryT(ptr @Scalable)
  call { i64, ptr } @_d_newarrayT(ptr @_D14TypeInfo_AS1m6__initZ, i64 1)
  call { i64, ptr } @_d_newarrayT(ptr @_D12TypeInfo_AQz6__initZ, i64 1)
  call { i64, ptr } @_d_newarrayT(ptr @ArrayOfItself, i64 1)
  ret void
}

declare ptr @_d_allocclass(ptr)
declare ptr @_d_allocmemoryT(ptr)
declare { i64, ptr } @_d_newarrayT(ptr, i64)
