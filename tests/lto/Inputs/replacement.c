long keep(const long *values, long count);

long replaceable(const long *values, long count) { return keep(values, count); }
