// Local arrays that other functions append to: through a `ref` parameter, a struct's field and an object's field.
// RUN: %ldc --plugin=%plugin -O3 -release --singleobj %s %S/support/meter.d %harness -of=%t && %t
import meter;

pragma(inline, false) long sum(const int[] all) { long total; foreach (one; all) total += one; return total; }
pragma(inline, false) void add(ref int[] all, int one) { all ~= one; }
pragma(inline, false) void addPair(ref int[] all, int one) { add(all, one); add(all, -one / 2); }

struct Stack
{
    int pushes;
    int[] items;

    pragma(inline, false) void push(int one) { pushes++; items ~= one; }
    pragma(inline, false) int pop() { const top = items[$ - 1]; items.length--; return top; }
}

final class Text
{
    char[] letters;

    pragma(inline, false) void put(string word) { letters ~= word; letters ~= ' '; }
    pragma(inline, false) int last() { return letters[$ - 2]; }
}

pragma(inline, false) long throughRef(uint seed)
{
    int[] all;
    foreach (i; 0 .. seed % 20)
        addPair(all, i);
    return sum(all);
}

pragma(inline, false) long throughStruct(uint seed)
{
    Stack stack;
    long total;
    foreach (i; 0 .. seed % 40)
    {
        stack.push(i);
        if (i % 3 == 2)
            total += stack.pop() * stack.pushes;
    }
    return total + sum(stack.items);
}

pragma(inline, false) long throughObject(uint seed)
{
    auto text = new Text;
    foreach (i; 0 .. 1 + seed % 9)
        text.put(i % 2 ? "odd" : "even");
    return text.last + text.letters.length;
}

long hot(uint rounds)
{
    long total;
    foreach (i; 0 .. rounds)
        total += throughRef(i) + throughStruct(i) + throughObject(i);
    return total;
}

int main() { return allocatesAtMost!hot(0); }
