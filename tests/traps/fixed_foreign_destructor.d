// Rule: a class from another module may inherit a destructor, which its metadata does not show.
// Aims at: sized
// Link with: support/foreign_classes.d (compiled separately)
import harness;
import core.memory : GC;
import foreign_classes;

pragma(inline, false) int subject(int seed)
{
    auto heir = new Heir;
    heir.value = seed;
    cast(void) new Heir;
    return heir.value;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    foreach (i; 0 .. 5 * one)
        expect("value", subject(i), i);
    GC.runFinalizers(typeid(Ancestor).destructor[0 .. 1]);
    expect("inherited destructor runs", destructorRuns, 10);
    return verdict();
}
