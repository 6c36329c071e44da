// A little of each family of rewrites. It prints `ok` if the results are right.
extern (C) int puts(const char*);

class Shape { int sides() { return 0; } }
class Polygon : Shape { override int sides() { return 3; } }
struct Point { long x, y; }

pragma(inline, false) int sum(const int[] all)
{
    int total;
    foreach (item; all)
        total += item;
    return total;
}

pragma(inline, false) int[] pair(int x) { return [x, x + 1]; }

pragma(inline, false) int sides(Shape shape) { return cast(Polygon) shape ? shape.sides() : -1; }

pragma(inline, false) void extend(ref string text, string word, int count)
{
    foreach (i; 0 .. count)
        text ~= 'x';
    text ~= word ~ "," ~ word;
}

pragma(inline, false) int count(ref int[string] table, string key)
{
    if (key in table)
        return ++table[key];
    return table[key] = 1;
}

pragma(inline, false) int arrays(int n)
{
    int[] grown;
    foreach (i; 0 .. n)
        grown ~= i;
    auto copy = new int[n];
    copy[] = grown[];
    auto point = new Point(n, 1);
    return sum(copy) + sum(pair(n)) + cast(int) point.y;
}

int main(string[] arguments)
{
    immutable ten = cast(int) arguments.length + 9;
    string text;
    int[string] table;
    extend(text, "ab", ten);
    count(table, text);
    if (arrays(ten) != 67 || sides(new Polygon) != 3 || sides(new Shape) != -1
        || text != "xxxxxxxxxxab,ab" || count(table, text) != 2)
        return 1;
    puts("ok");
    return 0;
}
