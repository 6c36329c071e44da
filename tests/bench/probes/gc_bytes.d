// Linked into each D benchmark: reports at exit how much the program allocated.
module gc_bytes;

import core.memory : GC;
import core.stdc.stdio : fprintf, stderr;

shared static ~this() { fprintf(stderr, "GC bytes: %llu\n", GC.allocatedInCurrentThread); }
