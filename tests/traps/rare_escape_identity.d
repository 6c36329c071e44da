// Rule: after a rare escape there is still one object: writes on either side show on the other,
// and a second escape gives the same address.
// Aims at: rare-escape
import harness;
import ldc.intrinsics : llvm_expect;

final class Entry { int value; }

__gshared Entry first, second;

pragma(inline, false) void bump() { if (first) first.value += 100; }

pragma(inline, false) int subject(int key)
{
    auto entry = new Entry;
    entry.value = key;
    if (llvm_expect(key == 7, false))
        first = entry;
    entry.value += 10;
    if (llvm_expect(key % 64 == 7, false))
    {
        second = entry;
        bump();
    }
    return entry.value + 1000 * (entry is first);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("common path", subject(one), 11);
    expect("rare path", subject(7 * one), 1117);
    recycleHeap();
    expect("one object", first is second, true);
    expect("its value", first.value, 117);
    return verdict();
}
