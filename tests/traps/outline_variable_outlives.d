// Rule: a variable stays in its frame if a pointer to it is used after the stretch that gets a frame of its own, even
// if only that stretch names it.
// Aims at: outline
// Modes: O2, O3, check
import harness;

__gshared void function() outOfSight = &scrubStack;
__gshared const(uint)[] remembered;

pragma(inline, false) uint sum(const uint[] all) { uint total; foreach (one; all) total += one; return total; }
pragma(inline, false) const(uint)[] same(const uint[] all) { outOfSight = &scrubStack; return all[0 .. $ - all[0] / 99]; }
pragma(inline, false) void remember(const uint[] all) { remembered = all; }

pragma(inline, false) uint subject(string how)(uint seed)
{
    auto block = new uint[40];
    uint[4] variable = void;
    foreach (uint i; 0 .. 4)
        variable[i] = seed + i;
    static if (how == "returned")
        const slice = same(variable[]);
    else static if (how == "kept")
        remember(variable[]);
    else
        const slice = variable[];
    static if (how == "derived")
        block[seed] = sum(slice);
    else
        block[seed] = 10;
    const first = sum(block);
    outOfSight();
    static if (how == "kept")
        return first * 100 + sum(remembered);
    else
        return first * 100 + sum(slice);
}

__gshared entries = [&subject!"derived", &subject!"returned", &subject!"kept"];

int main(string[] args)
{
    foreach (entry; entries)
        expect("sum", entry(cast(uint) args.length), 1010);
    return verdict();
}
