// Rule: a key that a table takes in is the caller's own block, wherever the entry has its value.
// Aims at: rare-escape
import harness;

struct Wide { align(64) long value; }

__gshared long[string] counts;
__gshared Wide[string] wide;
__gshared void[0][string] seen;
__gshared long[const(int)[]] byNumbers;

pragma(inline, false) bool isKeyOf(Table)(Table table, size_t address)
{
    foreach (key; table.byKey)
        if (cast(size_t) key.ptr == address)
            return true;
    return false;
}

pragma(inline, false) bool sameBlock(string stem)
{
    auto key = stem ~ "s";
    if (++counts[key] > 1)
        return false;
    foreach (known; counts.byKey)
        if (known is key)
            return true;
    return false;
}

pragma(inline, false) void aligned(string stem) { wide[stem ~ "s"] = Wide(5); }
pragma(inline, false) void part(string stem) { seen[(stem ~ "s")[1 .. $]] = (void[0]).init; }

// The table sees what is written to a key afterwards.
pragma(inline, false) void changed(int first)
{
    auto key = [first, 2];
    ++byNumbers[cast(immutable) key[0 .. 1]];
    key[1] = 9;
}

pragma(inline, false) void twoTables(string stem)
{
    auto key = stem ~ "!";
    ++counts[key];
    seen[key] = (void[0]).init;
}

int main(string[] args)
{
    const stem = "cat"[0 .. 2 + args.length];
    expect("the first key is the block itself", sameBlock(stem), true);
    expect("the second is not", sameBlock(stem), false);
    aligned(stem);
    part(stem);
    changed(cast(int) args.length);
    twoTables(stem);
    recycleHeap();
    expect("counted", counts.get("cats", 0), 2);
    expect("before an aligned value", wide.get("cats", Wide.init).value, 5);
    expect("a part of a block", "ats" in seen ? 1 : 0, 1);
    expect("written later", byNumbers.byKey.front.ptr[1], 9);
    foreach (key; seen.byKey)
        if (key == "cat!")
            expect("one block in two tables", isKeyOf(counts, cast(size_t) key.ptr), true);
    return verdict();
}
