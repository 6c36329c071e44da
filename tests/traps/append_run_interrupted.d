// Rule: a run that is cut short by an exception has made only the appends before it.
// Aims at: append-run
import harness;

pragma(inline, false) char letter(int code)
{
    if (code == 0)
        throw new Exception("stop");
    return cast(char) code;
}

pragma(inline, false) void subject(ref char[] text, int code)
{
    text ~= '<';
    text ~= "tag";
    text ~= letter(code);
    text ~= '>';
}

pragma(inline, false) int control(ref int[] array, const(int)[] first, const(int)[] second)
{
    array ~= first;
    array ~= second;
    return array[$ - 2];
}

int main(string[] args)
{
    const one = cast(int) args.length;
    char[] text;
    const room = text.reserve(64);
    try
        subject(text, one - 1);
    catch (Exception)
        expect("text so far", text == "<tag", true);
    expect("still owns the spare room", text.capacity, room);
    subject(text, 's' * one);
    expect("text", text == "<tag<tags>", true);
    int[] plain = [0];
    expect("control", control(plain, [1, 2], [3]), 2);
    return verdict();
}
