import callee : keep;

extern (C) long replaceable(const long[] values) { return keep(values); }
