; `limit`, `log`, `stats`, `work-budget` and the switch of one rewrite.
; RUN: rm -f %t.log
; RUN: %opt -passes='dgc2stack<no-attributes;log=%t.log;stats>' -disable-output < %s 2>&1 | FileCheck %s --check-prefix=STATS
; STATS: drtopt: module {{.+}}
; STATS: drtopt: 2 fixed

; RUN: %opt -passes='dgc2stack<no-attributes;log=%t.log;limit=1>' -S < %s | grep -c 'call .*@_d_allocmemory' | grep -x 1
; RUN: tr '\t' '|' < %t.log | FileCheck %s --check-prefix=LOG --match-full-lines --implicit-check-not='|'
; LOG: 1|<stdin>|fixed|?|inner
; LOG: 2|<stdin>|fixed|?|outer
; LOG: 1|<stdin>|fixed|?|inner

; RUN: env 'DRTOPT=limit=0@<stdin>' %opt -passes=dgc2stack -S < %s | not grep alloca
; RUN: env 'DRTOPT=limit=0@other.d' %opt -passes=dgc2stack -S < %s | grep -c alloca | grep -x 2

; RUN: not %opt -passes='dgc2stack<log=%t.missing/log>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=UNWRITABLE
; UNWRITABLE: option `log`: cannot write {{.*}}missing/log

; RUN: %opt -passes='dgc2stack<work-budget=1>' %save_remarks -S %s | not grep alloca
; RUN: %print_remarks | FileCheck %s -DREASON=work-budget --implicit-check-not='=>'
; RUN: %opt -passes='dgc2stack<no-fixed>' %save_remarks -S %s | not grep alloca
; RUN: %print_remarks | FileCheck %s -DREASON=switched-off --implicit-check-not='=>'
; CHECK: => inner [[REASON]]:
; CHECK: => outer [[REASON]]:

define void @inner() {
  %p = call ptr @_d_allocmemory(i64 8)
  call void @borrow(ptr %p)
  ret void
}

define void @outer() {
  call void @inner()
  %p = call ptr @_d_allocmemory(i64 8)
  call void @borrow(ptr %p)
  ret void
}

declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback
