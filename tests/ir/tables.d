// Which keys are hashed once, and which tables start on the stack.
// RUN: %ldc --plugin=%plugin -O2 -release %save_ldc_remarks -c %s -of=%t.o
// RUN: %print_remarks | grep -E ' (hash-once|local-table):' | sort | FileCheck %s --check-prefix=REMARK --implicit-check-not='=>'
// REMARK: => constant:{{[0-9]+}} hash-once: the key is hashed at compile time
// REMARK: => constant_in_recursion:{{[0-9]+}} hash-once: the key is hashed at compile time
// REMARK: => counted:{{[0-9]+}} local-table: {{.*}} of stack; buckets are reserved for its loop
// REMARK: => counted_but_ordered:{{.*}} of stack{{$}}
// REMARK: => counted_but_reset:{{.*}} of stack{{$}}
// REMARK: => counted_with_exit:{{.*}} of stack{{$}}
// REMARK: => counted_with_repeats:{{.*}} of stack{{$}}
// REMARK: => scratch:{{[0-9]+}} local-table: promoted: the table starts in {{[0-9]+}} bytes of stack{{$}}
// REMARK: => two_tables:{{[0-9]+}} hash-once: reuses the hash
// Nothing of a table's hashing is left to the prebuilt runtime.
// RUN: %ldc --plugin=%plugin -O2 -release -output-ll %s -of=%t.ll && not grep 'call .*newaa3mix' %t.ll
// RUN: env DRTOPT=no-inline-hash %ldc --plugin=%plugin -O2 -release -output-ll %s -of=%t.ll && grep 'call .*newaa3mix' %t.ll
extern (C):

void unknown();
__gshared int[int] kept;
struct Owner { int value; ~this() { unknown(); } }

bool constant(int[string] table) { return ("key" in table) !is null; }

bool two_tables(int[string] first, long[string] second, string key) { return key in first || key in second; }

bool call_between(int[string] first, long[string] second, const(char)[] key)
{
    const found = key in first;
    unknown();
    return found && key in second;
}

bool two_keys(int[string] table, string first, string second) { return first in table || second in table; }

size_t scratch(int[] all) { int[int] seen; foreach (one; all) ++seen[one]; return seen.length; }

size_t counted(int n) { int[int] all; foreach (i; 0 .. n) all[3 * i + 1] = i; return all.length; }

int counted_but_ordered(int n) { int[int] all; foreach (i; 0 .. n) all[i] = i; return all.keys[0]; }

size_t counted_but_reset(int n) { size_t sum; foreach (i; 0 .. n) { int[int] one; one[i] = i; sum += one.length; } return sum; }

size_t counted_with_exit(int[] from) { int[int] all; foreach (i, x; from) if ((all[cast(int) i] = x) == 7) break; return all.length; }

size_t counted_with_repeats(int n) { int[int] all; foreach (i; 0 .. n) all[i << 28] = i; return all.length; }

int constant_in_recursion(int[string] table, int n) { return n && "key" in table ? constant_in_recursion(table, n - 1) ^ constant_in_recursion(table, n - 2) : 1; }

void escapes(int[] all) { int[int] seen; foreach (one; all) ++seen[one]; kept = seen; }

size_t finalized(int[] all) { Owner[int] seen; foreach (one; all) seen[one] = Owner(one); return seen.length; }

// A removed entry would stay in the slot, and keep its target alive.
size_t removes(int*[] all) { int*[int] seen; foreach (one; all) { seen[*one] = one; seen.remove(0); } return seen.length; }

size_t recurses(int[] all) { int[int] seen; foreach (one; all) seen[one] += recurses(all[1 .. $]); return seen.length; }
