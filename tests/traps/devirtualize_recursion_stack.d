// Rule: recursion through a virtual call or a delegate is recursion, though the call graph shows
// no cycle. 2,000 frames fit this stack; 2,000 frames with a 900-byte slot do not.
// Aims at: fixed
import harness;
import core.memory : GC;
import core.thread : Fiber;

final class Scratch { ubyte[900] bytes; }

pragma(inline, false) int probe(Scratch scratch, size_t at)
{
    scratch.bytes[at % 900] = 1;
    return scratch.bytes[(at + 900) % 900];
}

class Walker { abstract int walk(int depth); }

final class Deep : Walker
{
    override int walk(int depth)
    {
        auto scratch = new Scratch;
        return depth ? walker.walk(depth - 1) + probe(scratch, depth) : 0;
    }
}

pragma(inline, false) int viaDelegate(int depth)
{
    auto scratch = new Scratch;
    return depth ? again(depth - 1) + probe(scratch, depth) : 0;
}

__gshared Walker walker;
__gshared int delegate(int) again;

pragma(inline, false) int control(size_t at) { return probe(new Scratch, at); }

int main(string[] args)
{
    const one = cast(int) args.length;
    GC.disable(); // a collection would need stack of its own
    walker = new Deep;
    again = depth => viaDelegate(depth * one);
    new Fiber({
        expect("virtual", walker.walk(2000 * one), 2000);
        expect("delegate", again(2000), 2000);
    }, 512 * 1024).call();
    expect("control", control(one), 1);
    return verdict();
}
