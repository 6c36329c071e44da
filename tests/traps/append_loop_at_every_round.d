// Rule: a claim starts after some appends, so whatever may interrupt a loop is tried in each of its rounds.
// Aims at: append-loop
import harness;

enum rounds = 70;

pragma(inline, false) int[] popping(ref int[] stack, int at)
{
    int[] snapshot;
    foreach (i; 0 .. rounds)
    {
        stack ~= i;
        if (i == at)
        {
            snapshot = stack;
            stack = stack[0 .. $ - 1];
        }
    }
    return snapshot;
}

pragma(inline, false) void forking(ref int[] trunk, int[]* branch, int at, bool[] forks)
{
    foreach (i; 0 .. rounds)
    {
        trunk ~= i;
        if (i == at)
            *branch = trunk;
        if (forks[i])
            *branch ~= -1;
    }
}

pragma(inline, false) size_t asking(ref int[] array, int at)
{
    import ldc.intrinsics : llvm_expect;

    size_t room;
    foreach (i; 0 .. rounds)
    {
        array ~= i;
        if (llvm_expect(i == at, false))
            room = array.capacity;
    }
    return room;
}

pragma(inline, false) void failing(ref int[] array, const(int)[] source) @safe
{
    foreach (i; 0 .. rounds + 1)
        array ~= source[i];
}

int[] roomy()
{
    int[] array;
    array.reserve(2 * rounds);
    return array;
}

int main(string[] args)
{
    const room = roomy().capacity;
    foreach (at; cast(int) args.length .. rounds - 1)
    {
        auto array = roomy();
        expect("element that was popped", popping(array, at)[$ - 1], at);

        int[] branch;
        auto forks = new bool[rounds];
        forks[at] = true;
        const block = (array = roomy()).ptr;
        forking(array, &branch, at, forks);
        expect("the branch took the room", branch.ptr is block && branch[$ - 1] == -1, true);
        expect("the trunk moved", array.ptr !is block && array[at + 1] == at + 1, true);

        array = roomy();
        expect("capacity in the loop", asking(array, at), room);
        expect("capacity after the loop", array.capacity, room);

        array = roomy();
        try
            failing(array, new int[at]);
        catch (Error)
            expect("capacity after a failed check", array.capacity, room);
        expect("length after a failed check", array.length, at);
    }
    return verdict();
}
