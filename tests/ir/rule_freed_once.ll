; A path that meets two ends of a block's life frees it once. The program exits with 0 if each call does.
; RUN: split-file --leading-lines %s %t.parts
; RUN: %opt -passes=dgc2stack %save_remarks -S %t.parts/subject.ll -o %t.ll
; RUN: %check_remarks
; RUN: %clang -Wno-override-module %t.ll %t.parts/runtime.c -o %t
; RUN: %t

;--- subject.ll
; REMARK: => subject early-free:
define void @subject(i32 %uses) {
entry:
  %p = call ptr @_d_allocmemory(i64 8192)
  %skips = icmp eq i32 %uses, 0
  br i1 %skips, label %done, label %use
use:
  call void @borrow(ptr %p)
  br label %done
done:
  ret void
}

declare ptr @_d_allocmemory(i64)
declare void @borrow(ptr nocapture) nocallback

;--- runtime.c
static char heap[8192];
static int frees;

void subject(int uses);
void *_d_allocmemory(unsigned long size) { return heap; }
void *gc_addrOf(void *inside) { return inside; }
void gc_free(void *block) { ++frees; }
void borrow(void *block) {}

int main(void) {
  subject(0);
  subject(1);
  return frees != 2;
}
