; In a recursion, a call stays indirect if LLVM would then keep its argument across it, in place of its result.
; RUN: %opt -passes='default<O2>' -S %s | FileCheck %s
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @_d_allocmemory(i64)
@kept = global ptr null

define void @set(ptr %cell, ptr %value) noinline {
  store ptr %value, ptr %cell
  ret void
}

define i32 @echo(i32 returned %n) noinline {
  %below = call i32 @recurses(i32 %n)
  ret i32 %n
}

define i32 @leaf(i32 returned %n) noinline {
  %block = call ptr @_d_allocmemory(i64 8)
  store ptr %block, ptr @kept
  ret i32 %n
}

; CHECK-LABEL: define {{.*}}@recurses(
; CHECK: call i32 %
define i32 @recurses(i32 %n) noinline {
  %cell = alloca ptr
  call void @set(ptr %cell, ptr @echo)
  %target = load ptr, ptr %cell
  %result = call i32 %target(i32 %n)
  %twice = add i32 %result, %result
  ret i32 %twice
}

; CHECK-LABEL: define {{.*}}@control(
; CHECK: call i32 @leaf(
define i32 @control(i32 %n) noinline {
  %cell = alloca ptr
  call void @set(ptr %cell, ptr @leaf)
  %target = load ptr, ptr %cell
  %result = call i32 %target(i32 %n)
  %twice = add i32 %result, %result
  ret i32 %twice
}
