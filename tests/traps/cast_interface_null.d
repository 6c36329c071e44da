// Rule: a cast keeps null as null, moves the pointer for interfaces, accepts subclasses, and
// reads the vtable pointer, which `destroy` and `emplace` can change.
// Aims at: cast
import harness;
import core.lifetime : emplace;

interface Left { int left(); }
interface Right { int right(); }
class Animal { int legs; }
class Bird : Animal, Left, Right
{
    int left() { return 1; }
    int right() { return 2 + legs; }
}
final class Crow : Bird { }
final class Fish : Animal { }

pragma(inline, false) int subject(Animal animal)
{
    auto left = cast(Left) animal;
    auto right = cast(Right) left;
    auto back = cast(Bird) right;
    return (left ? left.left() : 0) * 10_000 + (right ? right.right() : 0) * 1000
        + (back !is null && back is animal) * 100 + (cast(Crow) animal !is null) * 10
        + (cast(Fish) animal !is null);
}

pragma(inline, false) int subjectReuse(void[] storage)
{
    Animal animal = emplace!Fish(storage);
    const before = cast(Fish) animal !is null;
    animal = emplace!Crow(storage);
    return before * 10 + (cast(Fish) animal !is null);
}

int main(string[] args)
{
    const one = cast(int) args.length;
    Animal[4] animals = [null, new Fish, new Bird, new Crow];
    expect("null", subject(animals[one - 1]), 0);
    expect("unrelated class", subject(animals[one]), 1);
    expect("exact class", subject(animals[one + 1]), 12_100);
    expect("subclass", subject(animals[one + 2]), 12_110);
    expect("storage reused for another class", subjectReuse(new void[128 * one]), 10);
    return verdict();
}
