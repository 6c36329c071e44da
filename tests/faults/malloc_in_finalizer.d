// In a finaliser even a small allocation throws, and a program may catch that.
// RUN: %ldc --plugin=%plugin -O3 %s -of=%t && %t | grep -x ok
import core.exception, core.memory, core.stdc.stdio;
__gshared int thrown, passed;
class Resource { ~this() { try { cast(void) GC.malloc(1); ++passed; } catch (InvalidMemoryOperationError) ++thrown; } }
void main() { foreach (i; 0 .. 100) new Resource; GC.collect(); printf(thrown && !passed ? "ok\n" : "no error\n"); }
