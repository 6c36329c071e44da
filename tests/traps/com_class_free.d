// Rule: _d_allocclass takes COM objects from the C heap, and their owner releases them with
// free. `nocapture` on a parameter does not mean that the callee leaves the block alone.
// Aims at: fixed
import harness;
import core.stdc.stdlib : free;

interface IUnknown { }

final class Component : IUnknown { int[4] values; }

pragma(inline, false) int probe(Component component, size_t at)
{
    component.values[at & 3] = 6;
    return component.values[(at * at) & 3];
}

pragma(inline, false) int subject(size_t at)
{
    auto component = new Component;
    const result = probe(component, at);
    free(cast(void*) component);
    return result;
}

final class Plain { int value; }

pragma(inline, false) int probe(Plain plain) { return ++plain.value; }
pragma(inline, false) int control() { return probe(new Plain); }

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("value", subject(one), 6);
    expect("control", control(), 1);
    return verdict();
}
