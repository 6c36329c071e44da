// std.string, std.path and std.algorithm: index documents by word, and lay out a report.
import std.algorithm : filter, map, sort, uniq;
import std.array : array, join, replace, split;
import std.path : baseName, buildNormalizedPath, setExtension;
import std.range : iota;
import std.stdio : writeln;
import std.string : capitalize, leftJustify, strip, toLower, wrap;

void main()
{
    static immutable words = ["Amber", "birch,", "CEDAR", "delta.", "of", "Fjord", "grove", "a", "heath", "Inlet", "juniper"];
    size_t size;
    foreach (round; 0 .. 600)
    {
        string[][string] index;
        foreach (i; 0 .. 50)
        {
            const path = buildNormalizedPath("docs", words[i % $], "..", words[(i + round) % $]).setExtension("txt");
            const document = iota(30).map!(k => words[(k * k + i * k + round) % $]).join(" ");
            foreach (word; document.split.map!(word => word.strip(",.").toLower).filter!(word => word.length > 2))
                index[word] ~= path.baseName;
        }
        foreach (word; index.keys.sort)
        {
            const files = index[word].sort.uniq.map!(name => name.replace(".txt", "")).array;
            size += (word.capitalize.leftJustify(12) ~ files.join(", ")).wrap(40).length;
        }
    }
    writeln(size);
}
