// Rule: in s ~= a ~ b the operands may lie in the very room that s is about to fill.
// Aims at: append-concat
import harness;

pragma(inline, false) void subject(ref char[] text, const(char)[] a, const(char)[] b) { text ~= a ~ b; }
pragma(inline, false) void literal(ref int[] array, const(int)[] source) { array ~= [source[1], source[0]]; }

int main(string[] args)
{
    const one = cast(int) args.length;
    auto whole = "abcdef".dup;
    auto text = whole[0 .. 2 * one];
    text.assumeSafeAppend();
    subject(text, whole[4 .. 6], whole[2 .. 4]);
    expect("swapped halves", text == "abefcd", true);

    auto numbers = [1, 2, 3];
    auto array = numbers[0 .. one];
    array.assumeSafeAppend();
    literal(array, numbers[1 .. 3]);
    expect("swapped elements", array == [1, 3, 2], true);
    return verdict();
}
