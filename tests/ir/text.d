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
// CHECK: call {{.*}}@drtopt.equal(
bool equal(string a, string b) { return a == b; }

// The C library chooses this number.
// CHECK-LABEL: define {{.*}}@difference(
// CHECK-NOT: load
// CHECK: call {{.*}}@memcmp(
int difference(string a, string b) { import core.stdc.string : memcmp; return memcmp(a.ptr, b.ptr, a.length); }

// Order needs the C library.
// CHECK-LABEL: define {{.*}}@below(
// CHECK-NOT: drtopt.equal
// CHECK: call {{.*}}@memcmp(
bool below(string a, string b) { import core.stdc.string : memcmp; return memcmp(a.ptr, b.ptr, a.length) < 0; }

// CHECK-LABEL: define {{.*}}@copies(
// CHECK-DAG: store i32
// CHECK-DAG: call {{.*}}memcpy
// The source stays in the collector's sight while a pointer in it is in pieces.
// CHECK-DAG: call void asm sideeffect "", "r"(ptr
void copies(char* to, string[] all) { import core.stdc.string : memcpy; foreach (one; all) memcpy(to++, one.ptr, one.length); }

// One copy is not worth the code, and the pieces of an overlapping one could hide a pointer from the collector.
// CHECK-LABEL: define {{.*}}@once(
// CHECK-NOT: store
// CHECK-LABEL: define {{.*}}@moves(
// CHECK-NOT: store
void once(char* to, string one) { import core.stdc.string : memcpy; memcpy(to, one.ptr, one.length); }
void moves(char* to, string[] all) { import core.stdc.string : memmove; foreach (one; all) memmove(to++, one.ptr, one.length); }

// CHECK-LABEL: define {{.*}}@forwards(
// CHECK-NOT: call {{.*}}{{__foreachbody|decode_loop}}
// CHECK: call {{.*}}utf6decode
// CHECK-NOT: call {{.*}}{{__foreachbody|decode_loop}}
// CHECK: {{^}}}
int forwards(string text) { int total; foreach (dchar c; text) total += c; return total; }

// CHECK-LABEL: define {{.*}}@wide(
// CHECK-NOT: _aApply
// CHECK: {{^}}}
int wide(wstring text) { int total; foreach (i, char c; text) total += c + i; return total; }

// In a recursion the loop keeps a frame of its own.
// CHECK-LABEL: define {{.*}}@recurses(
// CHECK: call {{.*}}@drtopt.decode_loop
int recurses(string text) { int total; foreach_reverse (dchar c; text) total += c; return total ? total ^ recurses(text[1 .. $]) / 3 : 0; }
