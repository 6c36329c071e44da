// Rule: merging a failed lookup with the insert after it must not insert early, or into a copy
// of a null table.
// Aims at: lookup
import harness;

pragma(inline, false) int compute(ref int[int] table, int key)
{
    if (key == 13)
        throw new Exception("stop");
    return cast(int) table.length;
}

pragma(inline, false) int memoised(ref int[int] table, int key)
{
    if (key !in table)
        table[key] = compute(table, key) + 100;
    return table[key];
}

pragma(inline, false) long fibonacci(ref long[int] memo, int n)
{
    if (n !in memo)
    {
        const value = n < 2 ? n : fibonacci(memo, n - 1) + fibonacci(memo, n - 2);
        memo[n] = value;
    }
    return memo[n];
}

pragma(inline, false) int control(int[int] table, int key) { return key in table ? table[key] : -1; }

int main(string[] args)
{
    const one = cast(int) args.length;
    int[int] table;
    try
        memoised(table, 13 * one);
    catch (Exception)
        expect("entries after an exception", table.length, 0);
    long[int] memo;
    expect("table that grows in between", fibonacci(memo, 50 * one), 12_586_269_025);
    expect("entries", memo.length, 51);
    expect("control", control([1: 10], one), 10);
    return verdict();
}
