; Each effect of a function reaches its summary.
; RUN: %opt -passes='print<drt-escape>' -disable-output %s 2>&1 \
; RUN:   | awk '/^function/ { name = $2 } { print name, $0 }' | FileCheck %s

@global = external global ptr

; CHECK-DAG: publishes summary: p0 escapes
define void @publishes(ptr %p) {
  store ptr %p, ptr @global
  ret void
}

; CHECK-DAG: publishes_field summary: p0[0] escapes
define void @publishes_field(ptr %p) {
  %held = load ptr, ptr %p
  store ptr %held, ptr @global
  ret void
}

; CHECK-DAG: returns summary: result0 <- p0
define ptr @returns(ptr %p) {
  ret ptr %p
}

; CHECK-DAG: links summary: p0[0] <- p1
define void @links(ptr %holder, ptr %held) {
  store ptr %held, ptr %holder
  ret void
}

; CHECK-DAG: calls_back summary: calls p0(p1)
define void @calls_back(ptr %target, ptr %argument) {
  call void %target(ptr %argument)
  ret void
}

; CHECK-DAG: orders summary: p0 is ordered
define i1 @orders(ptr %left, ptr %right) {
  %less = icmp ult ptr %left, %right
  ret i1 %less
}

; Any node of the list may be the last, however few of them the solver tells apart.
; CHECK-DAG: last_of_list summary: [[REST:t[0-9]+]] <- [[REST]][0]
define ptr @last_of_list(ptr %head) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %head, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %is_last = icmp eq ptr %next, null
  br i1 %is_last, label %done, label %loop
done:
  ret ptr %node
}

; What lies deeper than the solver follows escapes.
; CHECK-DAG: returns_deep_field summary: t{{[0-9]+}}[{{[08]}}] escapes
define ptr @returns_deep_field(ptr %p0) {
  %field0 = getelementptr i8, ptr %p0, i64 0
  %p1 = load ptr, ptr %field0
  %field1 = getelementptr i8, ptr %p1, i64 8
  %p2 = load ptr, ptr %field1
  %field2 = getelementptr i8, ptr %p2, i64 0
  %p3 = load ptr, ptr %field2
  %field3 = getelementptr i8, ptr %p3, i64 8
  %p4 = load ptr, ptr %field3
  %field4 = getelementptr i8, ptr %p4, i64 0
  %p5 = load ptr, ptr %field4
  %field5 = getelementptr i8, ptr %p5, i64 8
  %p6 = load ptr, ptr %field5
  ret ptr %p6
}
