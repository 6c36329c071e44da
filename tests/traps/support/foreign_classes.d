// The classes of fixed_foreign_destructor.d.
module foreign_classes;

__gshared int destructorRuns;

class Ancestor { int value; ~this() { ++destructorRuns; } }
final class Heir : Ancestor { }
