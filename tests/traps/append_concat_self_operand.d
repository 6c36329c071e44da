// Rule: operands are read before the target grows, though they may be the target itself.
// Aims at: append-concat
import harness;

pragma(inline, false) void twice(ref string text) { text ~= text ~ "-" ~ text; }
pragma(inline, false) void viaReference(ref string text, ref string other) { text ~= "+" ~ other; }

pragma(inline, false) string keepsTemporary(ref char[] text, const(char)[] a)
{
    auto joined = a ~ a;
    text ~= joined;
    text[$ - 1] = '!';
    return cast(string) joined;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    string text = "abc"[0 .. 2 * one];
    twice(text);
    expect("itself twice", text == "abab-ab", true);
    viaReference(text, text);
    expect("itself by reference", text == "abab-ab+abab-ab", true);
    char[] letters;
    expect("temporary that lives on", keepsTemporary(letters, "xy") == "xyxy", true);
    expect("target", letters == "xyx!", true);
    return verdict();
}
