// Hierarchies whose methods take an array. Only `Hoarder` keeps it.
module readers;

__gshared const(long)[] kept;

interface Named { long name(const(long)[] values); }
interface Reader { long read(const(long)[] values); }
interface NamedReader : Named, Reader {}

class Nth(int n) : Reader { long read(const(long)[] values) { return values[n % $]; } }
class Last : NamedReader
{
    long name(const(long)[] values) { return values.length; }
    long read(const(long)[] values) { return values[$ - 1]; }
}

abstract class Expression { abstract long evaluate(const(long)[] variables); }
class Variable : Expression { override long evaluate(const(long)[] variables) { return variables[$ - 1]; } }
class Refusal : Expression { override long evaluate(const(long)[] variables) { throw new Exception("no"); } }
class Sum : Expression
{
    Expression left, right;
    this(Expression left, Expression right) { this.left = left; this.right = right; }
    override long evaluate(const(long)[] variables) { return left.evaluate(variables) + right.evaluate(variables); }
}

// Its method has the same place in the vtable, and the same type, as `evaluate`.
class Store { long put(const(long)[] values) { return 0; } }
class Shelf : Store {}
class Hoarder : Shelf { override long put(const(long)[] values) { kept = values; return 1; } }

pragma(inline, false) long readWith(Reader reader, const(long)[] values) { return reader.read(values); }
pragma(inline, false) long putIn(Store store, const(long)[] values) { return store.put(values); }
