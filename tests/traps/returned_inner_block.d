// Rule: what a returned block points to has its own fate: the caller may drop one and keep the other.
// Aims at: returned
import harness;

struct Record { int[] values; int tag; }

__gshared int[] kept, keptOrOwn;

pragma(inline, false) Record* make(int seed) { return new Record([seed, seed + 1], seed); }
pragma(inline, false) int[] padded(int[] array, size_t length) { return array.length >= length ? array : array ~ 0; }

pragma(inline, false) int subject(int seed)
{
    auto record = make(seed);
    kept = record.values;
    keptOrOwn = padded([seed + 5, seed + 6], seed);
    return record.tag;
}

pragma(inline, false) int control(int seed) { return make(seed).values[1]; }

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("tag", subject(one), 1);
    recycleHeap();
    expect("inner array", kept[1], 2);
    expect("argument returned in place of a fresh block", keptOrOwn[1], 7);
    expect("control", control(one), 2);
    return verdict();
}
