// Rule: an array that callees append to starts on the stack only while its field is the one pointer into it.
// Aims at: callee-buffer
import harness;

__gshared int[] kept;

pragma(inline, false) long sum(const int[] all) { long total; foreach (one; all) total += one; return total; }
pragma(inline, false) void add(ref int[] all, int one) { all ~= one; }
pragma(inline, false) void addAll(ref int[] all, const int[] more) { all ~= more; }
pragma(inline, false) void addAndKeep(ref int[] all, int one) { all ~= one; kept = all; }
pragma(inline, false) int[] contents(ref int[] all) { return all; }

pragma(inline, false) long control(int count, const int[] more)
{
    int[] all;
    addAll(all, more[0 .. 0]);
    const startsNull = all is null;
    foreach (i; 0 .. count)
        add(all, i);
    addAll(all, more);
    return startsNull * sum(all);
}

pragma(inline, false) void keptByCaller(int one) { int[] all; add(all, one); kept = all; }
pragma(inline, false) void keptByCallee(int one) { int[] all; addAndKeep(all, one); }
pragma(inline, false) int[] returned(int one) { int[] all; add(all, one); return contents(all); }

/// The append must not overwrite what the longer slice still has.
pragma(inline, false) long aliasAcross(int one)
{
    int[] all;
    add(all, one);
    add(all, 20);
    const before = all;
    all = all[0 .. 1];
    add(all, 300);
    return sum(before) + sum(all);
}

pragma(inline, false) long branch(ref int[] all, int one) { auto other = all[0 .. 1]; other ~= one; return sum(other); }

/// Here the field is the longer slice.
pragma(inline, false) long appendToCopy(int one)
{
    int[] all;
    add(all, one);
    add(all, 20);
    const other = branch(all, 300);
    return other + sum(all);
}

struct Two { int[] first, second; }

pragma(inline, false) void copy(ref Two to, ref const Two from) { to = cast(Two) from; }

pragma(inline, false) long copiedWhole(int one)
{
    Two two, saved;
    add(two.first, one);
    copy(saved, two);
    two.first = null;
    add(two.first, 20);
    return sum(saved.first) + sum(two.first);
}

pragma(inline, false) long twoFields(int count)
{
    Two two;
    foreach (i; 0 .. count)
    {
        add(two.first, 1);
        add(two.second, 1000);
    }
    return sum(two.first) + sum(two.second);
}

pragma(inline, false) long slides(int count)
{
    int[] queue;
    long total;
    foreach (i; 0 .. count)
    {
        add(queue, i);
        if (queue.length > 3)
            queue = queue[1 .. $];
        total += queue[0];
    }
    return total;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    foreach (count; [0, 1, 62, 63, 64, 65, 200])
    {
        expect("control", control(count * one, [1000, 2000]), count * (count - 1) / 2 + 3000);
        expect("two fields", twoFields(count * one), 1001 * count);
        expect("a queue", slides(count * one), count < 3 ? 0 : (count - 3) * (count - 2) / 2);
    }
    keptByCaller(one);
    const first = kept;
    keptByCallee(20 * one);
    const third = returned(300 * one);
    scrubStack();
    expect("kept", sum(first) + sum(kept) + sum(third), 321);
    expect("an alias across the append", aliasAcross(one), 322);
    expect("an append to a copy", appendToCopy(one), 322);
    expect("copied whole", copiedWhole(one), 21);
    return verdict();
}
