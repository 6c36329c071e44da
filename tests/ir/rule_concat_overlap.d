// The operands of `s ~= a ~ b` are read before the room that they lie in is filled.
// RUN: %ldc --plugin=%plugin -O2 %save_ldc_remarks -c %s -of=%t.o
// RUN: %print_remarks | grep append-concat | FileCheck %s --check-prefix=REMARK --implicit-check-not='=>'
// RUN: %ldc %t.o -of=%t
// RUN: %t

pragma(inline, false) extern (C) void subject(ref int[] all, int[] first, int[] second)
{
    // REMARK: => subject:[[#@LINE + 1]] append-concat:
    all ~= first ~ second;
}

void main()
{
    auto whole = new int[6];
    foreach (index, ref element; whole)
        element = cast(int) index;
    auto all = whole[0 .. 2];
    all.assumeSafeAppend();
    subject(all, whole[4 .. 6], whole[2 .. 4]);
    assert(all.ptr is whole.ptr);
    assert(all == [0, 1, 4, 5, 2, 3]);
}
