// A rewrite that rests on druntime's private details is off for a version that was not checked.
// RUN: %ldc -O1 -release --disable-d-passes -output-ll -c %s -of=%t.ll
// RUN: env DRTOPT=stats %opt -passes='default<O2>' -disable-output %t.ll 2>&1 | FileCheck %s
// RUN: sed 's/ldc version 1\.[0-9]*/ldc version 1.99/' %t.ll > %t.future.ll
// RUN: env DRTOPT=stats %opt -passes='default<O2>' -disable-output %t.future.ll 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FUTURE --allow-empty

// CHECK: {{[0-9]+}} {{fixed|sized}}
// FUTURE-NOT: {{fixed|sized}}
final class Counter { long value; }
pragma(inline, false) long bump(Counter counter) { return ++counter.value; }
long count() { return bump(new Counter); }
