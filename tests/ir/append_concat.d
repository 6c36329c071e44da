// `s ~= a ~ b` makes no temporary, if nothing else sees it and the elements are plain bytes.
// RUN: %ldc --plugin=%plugin -O2 %save_ldc_remarks -output-ll %s -of=%t.ll
// RUN: %print_remarks | grep append-concat | FileCheck %s --check-prefix=REMARK --implicit-check-not='=>'
// RUN: FileCheck %s < %t.ll
extern (C):

// CHECK-LABEL: define {{.*}}@three_operands(
// CHECK-NOT: {{_d_arraycatnTX|@gc_malloc}}
// CHECK: @drtopt.join.3(
void three_operands(ref string text, string word, char mark)
{
    // REMARK: => three_operands:[[#@LINE + 1]] append-concat:
    text ~= word ~ mark ~ word;
}

string temporary_is_kept(ref string text, string word) { auto both = word ~ word; text ~= both; return both; }

void operand_changes(ref char[] text, char[] word) { auto both = word ~ word; word[0] = 'x'; text ~= both; }

void is_shared(ref shared(int)[] all, shared(int)[] some) { all ~= some ~ some; }

struct Counted
{
    __gshared int copies;
    int value;
    this(this) { ++copies; }
}

void has_postblit(ref Counted[] all, Counted[] some) { all ~= some ~ some; }

// An operand may lie in the room that is being filled.
// CHECK-LABEL: define {{.*}}@drtopt.join.3(
// CHECK: icmp u{{[lg][te]}} ptr
// CHECK: @gc_malloc(
