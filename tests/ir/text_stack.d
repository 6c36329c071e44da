// A recursion through each rewrite of text gets at least 90% as deep as without the plugin.
// RUN: %ldc --disable-d-passes -O3 -release %s -of=%t.oracle && %t.oracle > %t.bytes
// RUN: env DRTOPT=stats %ldc --plugin=%plugin -O3 -release %s -of=%t 2>&1 | FileCheck %s
// RUN: xargs %t < %t.bytes
// CHECK-DAG: decode-loop
// CHECK-DAG: string-switch
// CHECK-DAG: first-byte
import core.stdc.stdio : printf;
import core.stdc.stdlib : atol;

__gshared size_t bottom;
__gshared string[] words;

pragma(inline, false) int atBottom() { int here; bottom = cast(size_t) &here; return 1; }

pragma(inline, false) int decoding(string text, int depth)
{
    int total;
    foreach (i, dchar c; text)
        total += c ^ (depth ? decoding(text, depth - 1) : atBottom());
    return total;
}

pragma(inline, false) int switching(string text, int depth)
{
    switch (text)
    {
        case "if", "else": return 0;
        case "ñ": return depth ? depth ^ switching(text, depth - 1) / 3 : atBottom();
        default: return 2;
    }
}

pragma(inline, false) int comparing(string text, int depth)
{
    return text != words[1] ? 0 : depth ? depth ^ comparing(text, depth - 1) / 3 : atBottom();
}

int main(string[] args)
{
    words ~= ["ñ", "ñ".idup];
    foreach (index, walk; [&decoding, &switching, &comparing])
    {
        __gshared int sink;
        sink += walk(words[0], 10);
        const shallow = bottom;
        sink += walk(words[0], 110);
        const bytes = shallow - bottom;
        printf("%zu\n", bytes);
        if (bytes == 0 || (args.length > 1 && 9 * bytes > 10 * atol((args[1 + index] ~ '\0').ptr)))
            return 1;
    }
    return 0;
}
