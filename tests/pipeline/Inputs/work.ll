; Something for each pass: a block of fixed size, one of run-time size, a hook to hold, and an external initialiser.
source_filename = "work"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@elsewhere = available_externally global i64 7

declare ptr @GC_malloc(i64)

define weak_odr ptr @_D4core8internal5newaa__T7_d_aaInHTHiiTiTiTiZQuFNaNbNiNfNgHiiMKiZPNgi(ptr %table, ptr %key) {
  %index = load i32, ptr %key
  %value = getelementptr i32, ptr %table, i32 %index
  ret ptr %value
}

define ptr @find(ptr %table, ptr %key) {
  %value = call ptr @_D4core8internal5newaa__T7_d_aaInHTHiiTiTiTiZQuFNaNbNiNfNgHiiMKiZPNgi(ptr %table, ptr %key)
  ret ptr %value
}

define i64 @read(ptr %block) noinline {
  %value = load volatile i64, ptr %block
  ret i64 %value
}

define i64 @fixed(i64 %value) noinline {
  %block = call ptr @GC_malloc(i64 16)
  store i64 %value, ptr %block
  %result = call i64 @read(ptr %block)
  ret i64 %result
}

define i64 @sized(i64 %size) {
  %block = call ptr @GC_malloc(i64 %size)
  %result = call i64 @read(ptr %block)
  ret i64 %result
}

define ptr @external() {
  ret ptr @elsewhere
}
