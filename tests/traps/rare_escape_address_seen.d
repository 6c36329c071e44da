// Rule: an address that was observed before a rare escape is the address afterwards.
// Aims at: rare-escape
import harness;
import ldc.intrinsics : llvm_expect;

final class Key { int value; }

__gshared Key kept;

pragma(inline, false) bool same(const Key a, const Key b) { return a is b; }

pragma(inline, false) size_t subject(int value)
{
    auto key = new Key;
    const hash = key.toHash();
    Key[2] copies = [key, null];
    if (llvm_expect(value == 7, false))
        kept = key;
    expect("a copy is the kept object", same(copies[value / 100], kept), value == 7);
    return hash;
}

pragma(inline, false) int control(int value)
{
    auto key = new Key;
    key.value = value;
    if (llvm_expect(value == 7, false))
        kept = key;
    return key.value;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    subject(one);
    const hash = subject(7 * one);
    expect("hash", hash == kept.toHash(), true);
    expect("control", control(7 * one), 7);
    return verdict();
}
