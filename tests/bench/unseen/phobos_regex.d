// std.regex: pick the fields out of log lines, and rewrite them.
import std.conv : text;
import std.regex : matchFirst, regex, replaceAll, split;
import std.stdio : writeln;

void main()
{
    auto entry = regex(`^(\d+)\.(\d+) (GET|POST) (/[a-z/]+)\?id=(\d+)$`);
    auto number = regex(`\d+`), separator = regex(`[/?=]`);
    size_t size;
    foreach (i; 0 .. 160_000)
    {
        const line = text(i, ".", i % 60, i % 3 ? " GET " : " POST ", "/shop/items?id=", i * 31);
        auto fields = line.matchFirst(entry);
        size += fields[3].length + fields[4].split(separator).length + line.replaceAll(number, "<$&>").length;
    }
    writeln(size);
}
