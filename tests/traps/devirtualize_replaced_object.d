// Rule: an object's class is known only until something may construct another in its place.
// Aims at: devirtualize
import harness;
import core.stdc.string : memcpy;

class Cat { int legs() { return 4; } }
class Bird : Cat { override int legs() { return 2; } }
class Changeling : Cat { override int legs() { return 3; } }

pragma(inline, false) void become(T)(Cat object)
{
    const image = __traits(initSymbol, T);
    memcpy(cast(void*) object, image.ptr, image.length);
}

pragma(inline, false) int subject(int rounds)
{
    auto cat = new Cat;
    int digits = cat.legs();
    become!Bird(cat);
    digits = digits * 10 + cat.legs();
    Cat changeling = new Changeling;
    foreach (i; 0 .. rounds)
    {
        digits = digits * 10 + changeling.legs();
        become!Bird(changeling);
    }
    return digits;
}

pragma(inline, false) Cat bird() { return new Bird; }
pragma(inline, false) int control() { return bird().legs(); }

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("legs", subject(2 * one), 4232);
    expect("control", control(), 2);
    return verdict();
}
