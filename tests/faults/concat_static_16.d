// Two static arrays reach _d_arraycatnTX by reference. At 16 bytes each they look like slices.
// RUN: %ldc --plugin=%plugin -O3 %s -of=%t && %t | grep -x ok
import core.stdc.stdio;
pragma(inline, false) void add(ref ubyte[] all, ref ubyte[16] key, ref ubyte[16] iv) { all ~= key ~ iv; }
void main()
{
    ubyte[16] key, iv;
    ubyte[] all;
    add(all, key, iv);
    if (all.length == 32) puts("ok"); else printf("wrong: length %d\n", cast(int) all.length);
}
