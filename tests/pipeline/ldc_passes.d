// LDC's own passes do not run beside ours, unless the option `off` gives their work back.
//
// DEFINE: %{compile} = %ldc -O2 -c %s -of=%t.o --print-after-all
// RUN: %{compile} 2>&1 | FileCheck %s --check-prefix=LDC
// RUN: env DRTOPT=off %{compile} --plugin=%plugin 2>&1 | FileCheck %s --check-prefix=LDC
// LDC-DAG: IR Dump After SimplifyDRuntimeCalls
// LDC-DAG: IR Dump After GarbageCollect2Stack
//
// RUN: %{compile} --plugin=%plugin 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=SimplifyDRuntimeCalls --implicit-check-not=GarbageCollect2Stack
// CHECK: IR Dump After dgc2stack
// CHECK: IR Dump After simplify-drtcalls

int* box() { return new int; }
