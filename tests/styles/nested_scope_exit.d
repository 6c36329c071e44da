// Nested blocks: an object, the array that its constructor makes and a second object that it
// holds, under `scope (exit)`, without -release.
// RUN: %ldc --plugin=%plugin -O2 --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

final class Counter { int pushes; }

final class Stack
{
    int[] cells;
    size_t depth;
    Counter counter;

    this() { cells = new int[8]; counter = new Counter; }
    pragma(inline, false) void push(int value) { cells[depth++] = value; ++counter.pushes; }
    pragma(inline, false) int pop() { assert(depth > 0); return cells[--depth]; }
}

pragma(inline, false) long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
    {
        auto stack = new Stack;
        scope (exit)
            total += stack.counter.pushes;
        foreach (j; 0 .. 2 + i % 5)
            stack.push(i + j);
        total += stack.pop() * stack.pop();
    }
    return total;
}

int main() { return allocatesAtMost!hot(0); }
