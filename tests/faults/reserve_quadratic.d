// A loop that resets its array does not reserve for all its rounds each time.
// RUN: %ldc --plugin=%plugin -O3 %s -of=%t && %t | grep -x ok
import core.memory : GC;
import core.stdc.stdio : printf;
pragma(inline, false) size_t groups(string[] words)
{
    string[] group;
    size_t total;
    foreach (word; words) { group ~= word; if (!word.length) { total += group.length; group = null; } }
    return total;
}
void main(string[] args)
{
    auto words = new string[100_000 * args.length];
    foreach (i, ref word; words) if (i % 5) word = "w";
    const before = GC.allocatedInCurrentThread, total = groups(words), bytes = GC.allocatedInCurrentThread - before;
    if (total == 99_996 && bytes < 100 * words.length) printf("ok\n"); else printf("%zu bytes\n", bytes);
}
