// A table is shared with code that we did not compile, so its header, hashes, buckets and order are stock's.
// RUN: %ldc -O0 %s -of=%t.oracle && %t.oracle > %t.want
// RUN: env DRTOPT=stats %ldc --plugin=%plugin -O3 -release %s -of=%t 2>&1 | FileCheck %s
// RUN: %t | diff - %t.want
// CHECK-DAG: inline-hash
// CHECK-DAG: hash-once
// CHECK-DAG: short-equal
import core.stdc.stdio : printf;

alias Types(All...) = All;

struct Header
{
    size_t[2][] buckets;
    uint used, deleted;
    void* entryType;
    uint firstUsed, keySize, valueSize, valueOffset;
    ubyte flags;
}

pragma(inline, false) void print(Key, Value)(Value[Key] table)
{
    with (**cast(Header**)&table)
    {
        printf("%u %u %u %u %u %u %u:", used, deleted, firstUsed, keySize, valueSize, valueOffset, flags);
        foreach (bucket; buckets)
            printf(" %zx", bucket[0]);
    }
    foreach (value; table)
        printf(" %d", cast(int) value);
    printf("\n");
}

Key make(Key)(int number, const ubyte[] bytes)
{
    static if (is(Key == Element[], Element))
        // Every length, at every alignment that the elements allow.
        return (cast(Key) bytes)[number % 5 .. number % 5 + number % 19];
    else
        return cast(Key)(number * -0x1234_5679_0BCDL);
}

void main(string[] args)
{
    auto bytes = new ubyte[256];
    foreach (i, ref one; bytes)
        one = cast(ubyte)(i * 151 + args.length);
    static foreach (Key; Types!(byte, ushort, int, uint, long, dchar, void*, string, wstring, immutable(long)[]))
        static foreach (Value; Types!(ubyte, real))
        {{
            Value[Key] first, second;
            foreach (number; 0 .. 60)
            {
                auto key = make!Key(number, bytes);
                first[key] = cast(ubyte) number;
                second[key] = cast(ubyte)(key in first ? 1 : 2);
                if (number % 7 == 3)
                    first.remove(make!Key(number / 2, bytes));
                if (number % 13 == 0)
                    print(first);
            }
            print(second);
        }}
    int[string] constant;
    static foreach (length; 0 .. 12)
        constant["\xF1\x82bcd\xFFefghi"[0 .. length]] = length;
    print(constant);
}
