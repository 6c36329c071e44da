; Flow graphs that are not plain loops, or that do not show all that can happen.
; RUN: %opt -passes='drtopt' %save_remarks -S %s -o %t.ll
; RUN: %check_remarks
; RUN: %opt -passes='drtopt<check>' -disable-output %s

; REMARK: => irreducible fixed:
define void @irreducible(i1 %c) {
  br i1 %c, label %left, label %right
left:
  %p = call ptr @_d_allocmemory(i64 16)
  call void @borrow(ptr %p)
  br label %right
right:
  %more = call i1 @again()
  br i1 %more, label %left, label %done
done:
  ret void
}

; LLVM sees no loop here.
; REMARK: => irreducible_with_two_live arena:
define void @irreducible_with_two_live(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %previous = phi ptr [ null, %entry ], [ %latest, %right ]
  %older = phi ptr [ null, %entry ], [ %before, %right ]
  %p = call ptr @_d_allocmemory(i64 16)
  call void @borrow(ptr %older)
  br label %right
right:
  %latest = phi ptr [ null, %entry ], [ %p, %left ]
  %before = phi ptr [ null, %entry ], [ %previous, %left ]
  br label %left
}

; REMARK: => must_tail unusual-control-flow:
define void @must_tail(ptr %unused) {
  %p = call ptr @_d_allocmemory(i64 16)
  musttail call void @borrow(ptr %p)
  ret void
}

; LDC does not mark it as `returns_twice`.
; REMARK: => jumps_back unusual-control-flow:
declare i32 @_setjmp(ptr)
define void @jumps_back() {
  call i32 @_setjmp(ptr @global)
  %p = call ptr @_d_allocmemory(i64 16)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => returns_twice unusual-control-flow:
declare void @checkpoint() returns_twice
define void @returns_twice() {
  call void @checkpoint()
  %p = call ptr @_d_allocmemory(i64 16)
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => computed_jump unusual-control-flow:
define void @computed_jump(ptr %to) {
  %p = call ptr @_d_allocmemory(i64 16)
  indirectbr ptr %to, [label %there]
there:
  call void @borrow(ptr %p)
  ret void
}

; REMARK: => asm_goto unusual-control-flow:
define void @asm_goto() {
  %p = call ptr @_d_allocmemory(i64 16)
  callbr void asm "", "!i"() to label %here [label %there]
here:
  ret void
there:
  call void @borrow(ptr %p)
  ret void
}

; Code that cannot run may use its own result.
; REMARK: => dead_code fixed:
define void @dead_code() {
entry:
  %p = call ptr @_d_allocmemory(i64 16)
  br label %done
dead:
  %self = getelementptr i8, ptr %self, i64 1
  %pair = insertvalue { ptr, ptr } %pair, ptr %p, 0
  br label %done
done:
  %q = phi ptr [ %p, %entry ], [ %self, %dead ]
  call void @borrow(ptr %q)
  ret void
}

define void @not_optimized() noinline optnone {
  %p = call ptr @_d_allocmemory(i64 16)
  ret void
}

@global = external global ptr
declare i1 @again() nocallback
declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture readonly) nocallback
