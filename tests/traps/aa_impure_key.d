// Rule: a lookup runs the key's toHash and opEquals. They may be impure although the hook is
// mangled as pure, so lookups with such keys are never merged or dropped.
// Older compilers declare the lookup hook read-only, so LLVM itself merges these lookups.
// Aims at: lookup
// UNSUPPORTED: ldc-1.39, ldc-1.41
import harness;

__gshared int hashes, comparisons, modulus = 100;

struct Key
{
    int id;
    size_t toHash() const nothrow @trusted { ++hashes; return 1; }
    bool opEquals(ref const Key other) const nothrow @trusted
    {
        ++comparisons;
        return id % modulus == other.id % modulus;
    }
}

pragma(inline, false) int subject(int[Key] table, Key key)
{
    const before = (key in table) !is null;
    const again = (key in table) !is null;
    modulus = 10;
    const after = (key in table) !is null;
    return before * 100 + again * 10 + after;
}

pragma(inline, false) int control(int[int] table, int key) { return key in table ? table[key] : -1; }

int main(string[] args)
{
    const one = cast(int) args.length;
    int[Key] table = [Key(3): one];
    hashes = comparisons = 0;
    expect("hits", subject(table, Key(13 * one)), 1);
    expect("toHash calls", hashes, 3);
    expect("opEquals calls", comparisons, 3);
    expect("control", control([1: 10], one), 10);
    return verdict();
}
