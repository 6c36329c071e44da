// Rule: the budget is for a whole frame, not for each site: any function may run on a fiber's
// small stack. No recursion here, only 48 blocks of under 1 KB on a 32 KB stack.
// Aims at: fixed
import harness;
import core.memory : GC;
import core.thread : Fiber;

final class Scratch { ubyte[1000] bytes; }

pragma(inline, false) int probe(Scratch scratch, size_t at)
{
    scratch.bytes[at % 1000] = 1;
    return scratch.bytes[(at + 1000) % 1000];
}

pragma(inline, false) int subject(int seed)
{
    int total;
    static foreach (i; 0 .. 48)
        total += probe(new Scratch, seed + i);
    return total;
}

__gshared int input, output;

void onFiber() { output = subject(input); }

int main(string[] args)
{
    const one = cast(int) args.length;
    GC.disable(); // a collection would need stack of its own
    input = one;
    new Fiber(&onFiber, 32 * 1024).call();
    expect("blocks probed", output, 48);
    return verdict();
}
