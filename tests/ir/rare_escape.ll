; A block that seldom escapes moves to the heap where it does, and later uses see the moved block.
; RUN: %opt -passes='dgc2stack,simplifycfg' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: FileCheck %s < %t.ll

; REMARK: => seldom rare-escape:
; CHECK-LABEL: @seldom(
; CHECK-NOT: @_d_allocmemory
; CHECK: call void @borrow(ptr {{.*}}%promoted)
; CHECK: %[[HEAP:.*]] = call {{.*}}@_d_allocmemory(i64 32)
; CHECK: @llvm.memcpy{{.*}}%[[HEAP]], {{.*}}%promoted, i64 32,
; CHECK-NOT: @keep({{.*}}%promoted
; CHECK: %[[EITHER:.*]] = phi ptr
; CHECK: call void @borrow(ptr {{.*}}%[[EITHER]])
define void @seldom(i1 %c) {
  %p = call ptr @_d_allocmemory(i64 32)
  tail call void @borrow(ptr %p)
  br i1 %c, label %rare, label %done, !prof !0
rare:
  call void @keep(ptr %p)
  br label %done
done:
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => mostly escapes:
define void @mostly(i1 %c) {
  %p = call ptr @_d_allocmemory(i64 32)
  call void @borrow(ptr %p)
  br i1 %c, label %done, label %usual, !prof !0
usual:
  call void @keep(ptr %p)
  br label %done
done:
  ret void
}

; REMARK: => previous_is_live escapes:
define void @previous_is_live() {
entry:
  br label %loop
loop:
  %previous = phi ptr [ null, %entry ], [ %p, %loop ], [ %p, %rare ]
  %p = call ptr @_d_allocmemory(i64 32)
  call void @borrow(ptr %previous)
  %c = call i1 @again()
  br i1 %c, label %rare, label %loop, !prof !0
rare:
  call void @keep(ptr %p)
  br label %loop
}

; A copy in memory could not be adjusted.
; REMARK: => also_in_memory escapes:
define void @also_in_memory(i1 %c) {
  %p = call ptr @_d_allocmemory(i64 32)
  store ptr %p, ptr %p
  br i1 %c, label %rare, label %done, !prof !0
rare:
  call void @keep(ptr %p)
  br label %done
done:
  ret void
}

; REMARK: => by_two_edges rare-escape:
define void @by_two_edges(i32 %n, ptr %other) {
entry:
  %p = call ptr @_d_allocmemory(i64 32)
  call void @borrow(ptr %p)
  switch i32 %n, label %done [ i32 1, label %rare
                               i32 2, label %rare
                               i32 3, label %foreign ], !prof !1
foreign:
  br label %rare
rare:
  %q = phi ptr [ %p, %entry ], [ %p, %entry ], [ %other, %foreign ]
  call void @keep(ptr %q)
  br label %done
done:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 100}
!1 = !{!"branch_weights", i32 100, i32 1, i32 1, i32 1}

declare i1 @again() nocallback
declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
declare void @keep(ptr) nocallback
