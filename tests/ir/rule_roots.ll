; A promoted block keeps alive what the heap block did: all that it points to while it is live, and nothing afterwards.
; RUN: %opt -passes='dgc2stack' -S %s | FileCheck %s
; RUN: %opt -passes='simplify-drtcalls' -S %s | FileCheck %s --check-prefix=ALIAS

@global = external global ptr
declare ptr @_d_allocmemory(i64)
declare void @collect() nocallback
declare void @borrow(ptr nocapture readonly) nocallback nofree nounwind memory(argmem: read)

; CHECK-LABEL: define void @in_memory
; CHECK: call void @borrow(ptr [[SLOT:%.*]])
; CHECK-NEXT: call void asm sideeffect "", {{.*}}[[SLOT]]
; CHECK-NEXT: call void @llvm.memset{{.*}}[[SLOT]], i8 0, i64 16, i1 true)
; CHECK: call void @collect()
; With `noalias`, LLVM would delete a store that only the collector reads.
; ALIAS-LABEL: define void @in_memory
; ALIAS: %block = call nonnull align {{[0-9]+}} ptr @_d_allocmemory
define void @in_memory(ptr %resource) {
  %block = call ptr @_d_allocmemory(i64 16)
  store ptr %resource, ptr %block
  call void @collect()
  call void @borrow(ptr %block)
  call void @collect()
  ret void
}

; CHECK-LABEL: define i8 @in_registers
; CHECK: call void @collect()
; CHECK: call void asm sideeffect
define i8 @in_registers(ptr %resource) {
  %block = call ptr @_d_allocmemory(i64 16)
  %number = getelementptr i8, ptr %block, i64 8
  store ptr %resource, ptr %block
  store i8 1, ptr %number
  call void @collect()
  %read = load i8, ptr %number
  ret i8 %read
}

; The first node of a queue seems to be in use until the end, and would hold all the others.
; CHECK-LABEL: define void @queue
; CHECK: %first = call ptr @_d_allocmemory
define void @queue(i1 %again) {
entry:
  %first = call ptr @_d_allocmemory(i64 16)
  br label %loop
loop:
  %head = phi ptr [ %first, %entry ], [ %second, %loop ]
  %tail = phi ptr [ %first, %entry ], [ %node, %loop ]
  %node = call ptr @_d_allocmemory(i64 2000)
  store ptr %node, ptr %tail
  %second = load ptr, ptr %head
  br i1 %again, label %loop, label %done
done:
  ret void
}
