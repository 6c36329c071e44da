; A site in a loop has one slot if no earlier block is live, two if one is, and otherwise an arena.
; RUN: %opt -passes='dgc2stack' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: FileCheck %s < %t.ll

; REMARK: => previous_is_live alternate:
; CHECK-LABEL: @previous_is_live(
; CHECK: %[[IN_FIRST:.*]] = icmp eq ptr %previous, %promoted
; CHECK: select i1 %[[IN_FIRST]],
define void @previous_is_live() {
entry:
  br label %loop
loop:
  %previous = phi ptr [ null, %entry ], [ %p, %loop ]
  %p = call ptr @_d_allocmemory(i64 16)
  call void @borrow(ptr %p)
  call void @borrow(ptr %previous)
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  ret void
}

; REMARK: => previous_is_dead fixed:
define void @previous_is_dead() {
entry:
  br label %loop
loop:
  %previous = phi ptr [ null, %entry ], [ %p, %loop ]
  call void @borrow(ptr %previous)
  %p = call ptr @_d_allocmemory(i64 16)
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  ret void
}

; REMARK: => previous_is_compared alternate:
define void @previous_is_compared() {
entry:
  br label %loop
loop:
  %previous = phi ptr [ null, %entry ], [ %p, %loop ]
  %p = call ptr @_d_allocmemory(i64 16)
  %c = icmp ne ptr %p, %previous
  br i1 %c, label %loop, label %done
done:
  ret void
}

; REMARK: => two_are_live arena:
define void @two_are_live() {
entry:
  br label %loop
loop:
  %previous = phi ptr [ null, %entry ], [ %p, %loop ]
  %older = phi ptr [ null, %entry ], [ %previous, %loop ]
  %p = call ptr @_d_allocmemory(i64 16)
  call void @borrow(ptr %older)
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  ret void
}

; An interior pointer does not tell which half is in use.
; REMARK: => interior_is_live arena:
define void @interior_is_live() {
entry:
  br label %loop
loop:
  %previous = phi ptr [ null, %entry ], [ %inside, %loop ]
  %p = call ptr @_d_allocmemory(i64 16)
  %inside = getelementptr i8, ptr %p, i64 8
  call void @borrow(ptr %previous)
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  ret void
}

; REMARK: => live_in_memory arena:
define void @live_in_memory() {
  %cell = alloca ptr
  store ptr null, ptr %cell
  br label %loop
loop:
  %p = call ptr @_d_allocmemory(i64 16)
  %previous = load ptr, ptr %cell
  store ptr %p, ptr %cell
  call void @borrow(ptr %previous)
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  ret void
}

; REMARK: => overwritten_in_memory fixed:
define void @overwritten_in_memory() {
  %cell = alloca ptr
  br label %loop
loop:
  %p = call ptr @_d_allocmemory(i64 16)
  store ptr %p, ptr %cell
  %same = load ptr, ptr %cell
  call void @borrow(ptr %same)
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  ret void
}

; REMARK: => perhaps_overwritten arena:
define void @perhaps_overwritten() {
  %cell = alloca ptr
  %other = alloca ptr
  br label %loop
loop:
  %p = call ptr @_d_allocmemory(i64 16)
  %c = call i1 @again()
  %either = select i1 %c, ptr %cell, ptr %other
  store ptr %p, ptr %either
  %any = load ptr, ptr %cell
  call void @borrow(ptr %any)
  br label %loop
}

define void @use_cell(ptr %cell) {
  %p = load ptr, ptr %cell
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => read_by_callee arena:
define void @read_by_callee() {
  %cell = alloca ptr
  br label %loop
loop:
  %p = call ptr @_d_allocmemory(i64 16)
  call void @use_cell(ptr %cell)
  store ptr %p, ptr %cell
  br label %loop
}

; REMARK: => read_by_copy arena:
define void @read_by_copy() {
  %cell = alloca ptr
  %copy = alloca ptr
  br label %loop
loop:
  %p = call ptr @_d_allocmemory(i64 16)
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %cell, i64 8, i1 false)
  store ptr %p, ptr %cell
  call void @use_cell(ptr %copy)
  br label %loop
}

; The arena opens before the loop, keeps each node aligned, and overflows to the heap.
; REMARK: => list arena:
; CHECK-LABEL: @list(
; CHECK: @llvm.lifetime.start
; CHECK: loop:
; CHECK-NOT: @llvm.lifetime
; CHECK-DAG: getelementptr {{.*}}i8, ptr %{{.*}}, i64 32
; CHECK-DAG: call {{.*}}@_d_allocmemory(i64 24)
; CHECK: done:
define i1 @list() {
entry:
  br label %loop
loop:
  %head = phi ptr [ null, %entry ], [ %p, %loop ]
  %p = call ptr @_d_allocmemory(i64 24)
  store ptr %head, ptr %p
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  %next = load ptr, ptr %p
  %last = icmp eq ptr %next, %p
  ret i1 %last
}

declare i1 @again() nocallback
declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture readonly) nocallback
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
