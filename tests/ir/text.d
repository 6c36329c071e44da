// Which switches, comparisons and loops over text get inline code, and which keep their calls.
// RUN: %ldc --plugin=%plugin -O2 -release -output-ll %s -of=%t.ll
// RUN: FileCheck %s < %t.ll
// With debug info the body keeps its own frame, and so its lines.
// RUN: %ldc --plugin=%plugin -O2 -release -g -output-ll %s -of=%t.ll && grep 'call i32 .*forwards.*__foreachbody' %t.ll
extern (C):

// CHECK-LABEL: define {{.*}}@keyword(
// CHECK-NOT: call
// CHECK: switch i64
// CHECK-NOT: call
// CHECK: {{^}}}
int keyword(string text) { switch (text) { case "if": return 1; case "else": return 2; case "while": return 3; default: return 0; } }

// CHECK-LABEL: define {{.*}}@equal(
// CHECK: load i8
// CHECK: call {{.*}}cmp(
bool equal(string a, string b) { return a == b; }

// The C library chooses this number.
// CHECK-LABEL: define {{.*}}@difference(
// CHECK-NOT: load
// CHECK: call {{.*}}@memcmp(
int difference(string a, string b) { import core.stdc.string : memcmp; return memcmp(a.ptr, b.ptr, a.length); }

// CHECK-LABEL: define {{.*}}@forwards(
// CHECK: call {{.*}}@drtopt.decode_loop
int forwards(string text) { int total; foreach (dchar c; text) total += c; return total; }

// CHECK-LABEL: define {{.*}}@backwards(
// CHECK: call {{.*}}@_aApplyRcd1(
int backwards(string text) { int total; foreach_reverse (dchar c; text) total += c; return total; }

// CHECK-LABEL: define {{.*}}@wide(
// CHECK: call {{.*}}@_aApplywd1(
int wide(wstring text) { int total; foreach (dchar c; text) total += c; return total; }

// CHECK-LABEL: define {{.*}}@drtopt.decode_loop(
// CHECK-NOT: call {{.*}}__foreachbody
// CHECK: call {{.*}}utf6decode
// CHECK-NOT: call {{.*}}__foreachbody
// CHECK: {{^}}}
