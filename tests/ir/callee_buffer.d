// An array of pointers gets a buffer only if its own function shows each place where it dies.
// RUN: %ldc --plugin=%plugin -O2 -release %save_ldc_remarks -c %s -of=%t.o
// RUN: %print_remarks | grep ' callee-buffer:' | sort | FileCheck %s --check-prefix=REMARK --implicit-check-not='=>'
// REMARK: => control:
// REMARK: => numbers_reset_by_callee:
// REMARK: => popped_by_callee:
__gshared string[] other;

pragma(inline, false)
{
    void add(T)(ref T[] all, T one) { all ~= one; }
    void pop(ref string[] all) { all = all[0 .. $ - 1]; }
    void reset(T)(ref T[] all) { all = null; }
    void maybeReplace(ref string[] all, bool now) { all = now ? other : all[1 .. $]; }
    size_t sum(const string[] all) { size_t total; foreach (one; all) total += one.length; return total; }
}

extern (C):

size_t control(string one) { string[] all; add(all, one); return sum(all); }
size_t popped_by_callee(string one) { string[] all; add(all, one); pop(all); add(all, one); return sum(all); }
size_t numbers_reset_by_callee(int one) { int[] all; add(all, one); reset(all); add(all, one); return all.length; }
size_t reset_by_callee(string one) { string[] all; add(all, one); reset(all); add(all, one); return sum(all); }
size_t replaced_by_callee(string one) { string[] all; add(all, one); maybeReplace(all, one == ""); return sum(all); }
