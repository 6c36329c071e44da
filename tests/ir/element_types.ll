; The TypeInfo of a struct says whether its arrays have a finaliser, and what they start as.
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks

; A struct's size is in word 4, its initial value in word 5 and its destructor in word 11.
%StructInfo = type { ptr, [3 x ptr], i64, ptr, [5 x ptr], ptr }
@_D14TypeInfo_Array6__vtblZ = external constant i8
@_D15TypeInfo_Struct6__vtblZ = external constant i8
@initial = constant ptr @global
@Plain = global %StructInfo { ptr @_D15TypeInfo_Struct6__vtblZ, [3 x ptr] zeroinitializer, i64 8, ptr @initial, [5 x ptr] zeroinitializer, ptr null }
@Finalized = global %StructInfo { ptr @_D15TypeInfo_Struct6__vtblZ, [3 x ptr] zeroinitializer, i64 8, ptr null, [5 x ptr] zeroinitializer, ptr @keep }
@PlainArray = global [3 x ptr] [ptr @_D14TypeInfo_Array6__vtblZ, ptr null, ptr @Plain]
@FinalizedArray = global [3 x ptr] [ptr @_D14TypeInfo_Array6__vtblZ, ptr null, ptr @Finalized]
!llvm.ldc.typeinfo.PlainArray = !{!0, !1}
!llvm.ldc.typeinfo.FinalizedArray = !{!0, !1}
!0 = !{{ i64, ptr } undef}
!1 = !{{ ptr } undef}

; REMARK: => has_destructor finalizer:
define void @has_destructor() {
  %s = call { i64, ptr } @_d_newarrayT(ptr @FinalizedArray, i64 2)
  ret void
}

; REMARK: => stored_through_initial_pointer escapes:
; REMARK: => stored_through_initial_pointer fixed: promoted to the stack (16 bytes)
define void @stored_through_initial_pointer() {
  %s = call { i64, ptr } @_d_newarrayiT(ptr @PlainArray, i64 2)
  %elements = extractvalue { i64, ptr } %s, 1
  %place = load ptr, ptr %elements
  %p = call ptr @_d_allocmemory(i64 8)
  store ptr %p, ptr %place
  ret void
}

@global = external global ptr
declare ptr @_d_allocmemory(i64)
declare void @keep(ptr) nocallback
declare { i64, ptr } @_d_newarrayT(ptr, i64)
declare { i64, ptr } @_d_newarrayiT(ptr, i64)
