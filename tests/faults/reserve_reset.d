// A loop's count is its array's final size only if the loop never resets the array. This splits 100 KB into 10,000 lines.
// RUN: %ldc --plugin=%plugin -O3 %s -of=%t && %t | grep -x ok
import core.memory : GC;
import core.stdc.stdio : printf;

string[] splitLines(string text)
{
    string[] lines;
    string line;
    foreach (char c; text)
    {
        line ~= c;
        if (c == '\n') { lines ~= line; line = null; }
    }
    return lines;
}

void main()
{
    auto text = new char[100_000];
    foreach (i, ref c; text) c = i % 10 == 9 ? '\n' : 'a';
    auto lines = splitLines(cast(string) text);
    const mb = GC.stats.usedSize >> 20;
    if (lines.length == 10_000 && mb < 20) printf("ok\n");
    else printf("%zu lines hold %zu MB\n", lines.length, mb);
}
