; A second module for a link, with a loop and two functions that call each other.
source_filename = "other"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i64 @ping(i64 %count) noinline {
entry:
  br label %loop
loop:
  %left = phi i64 [ %count, %entry ], [ %next, %loop ]
  %next = call i64 @pong(i64 %left)
  %done = icmp eq i64 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %left
}

define i64 @pong(i64 %count) noinline {
  %half = lshr i64 %count, 1
  %result = call i64 @ping(i64 %half)
  ret i64 %result
}
