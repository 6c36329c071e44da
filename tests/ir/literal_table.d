// A literal of constants is built once for each thread, if nothing can tell one table from the next.
// RUN: %ldc --plugin=%plugin -O2 -release %save_ldc_remarks -output-ll %s -of=%t.ll
// RUN: %print_remarks | grep -E ' (literal-table|table-not-read-only):' \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not='=>'
// RUN: FileCheck %s < %t.ll
// CHECK: @drtopt.table = private global ptr null
extern (C):

// REMARK: => only_read:[[#@LINE + 1]] literal-table:
int only_read(int key) { auto found = key in [1: 10, 2: 20]; return found ? *found : 0; }

// REMARK: => value_written:[[#@LINE + 1]] table-not-read-only:
int value_written(int key) { auto found = key in [1: 10, 2: 20]; return found ? ++*found : 0; }

pragma(inline, false) void reset(long* value) { *value = 0; }

// REMARK: => written_by_callee:[[#@LINE + 1]] table-not-read-only:
void written_by_callee(int key) { reset(key in [1: 10L, 2: 20L]); }

// REMARK: => key_removed:[[#@LINE + 1]] table-not-read-only:
bool key_removed(int key) { auto table = [1: 10, 2: 20]; return table.remove(key); }

// REMARK: => returned:[[#@LINE + 1]] table-not-read-only:
int[int] returned() { return [1: 10, 2: 20]; }

// REMARK: => value_returned:[[#@LINE + 1]] table-not-read-only:
int* value_returned(int key) { return key in [1: 10, 2: 20]; }

// REMARK: => compared:[[#@LINE + 1]] table-not-read-only:
bool compared(int key, int* other) { return (key in [1: 10, 2: 20]) is other; }

int not_constant(int key) { auto found = key in [1: key, 2: 20]; return found ? *found : 0; }
