// Rule: a fast cast agrees with the runtime's for ancestors, descendants, siblings at the same
// depth, inherited interfaces and classes whose names are alike.
// Aims at: cast
import harness;

interface Named { }
interface Titled : Named { }
class Root { }
class Left : Root, Titled { }
class Right : Root { }
class LeftChild : Left { }
final class RightChild : Right, Named { }
final class Box(T) : Root { }

pragma(inline, false) int fromClass(Root object)
{
    return (cast(Left) object !is null) | (cast(LeftChild) object !is null) << 1
        | (cast(RightChild) object !is null) << 2 | (cast(Named) object !is null) << 3
        | (cast(Titled) object !is null) << 4 | (cast(Box!int) object !is null) << 5;
}

pragma(inline, false) Root fromInterface(Named named) { return cast(Left) named; }

int main()
{
    Root[8] objects = [null, new Root, new Left, new Right, new LeftChild, new RightChild, new Box!int, new Box!uint];
    static immutable answers = [0, 0, 0b011001, 0, 0b011011, 0b001100, 0b100000, 0];
    // Twice, in case a site remembers its last answer.
    foreach (i; 0 .. 2 * objects.length)
    {
        auto object = objects[i % $];
        expect("casts that succeed", fromClass(object), answers[i % $]);
        expect("back from an interface", fromInterface(cast(Named) object) is (answers[i % $] & 1 ? object : null), true);
    }
    return verdict();
}
