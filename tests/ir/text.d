// Loops and switches over UTF-8 lose their hooks; those over other text keep them.
// RUN: %ldc --plugin=%plugin -O2 -release -output-ll %s -of=%t.ll
// RUN: FileCheck %s < %t.ll
extern (C):

// CHECK-LABEL: define {{.*}}@keyword(
// CHECK-NOT: call
// CHECK: switch i64
// CHECK-NOT: call
// CHECK: {{^}}}
int keyword(string text) { switch (text) { case "if": return 1; case "else": return 2; case "while": return 3; default: return 0; } }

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
