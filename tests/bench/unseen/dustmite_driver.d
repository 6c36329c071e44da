// DustMite: split a D source file into a tree, again and again.
import splitter : Entity, loadFiles, optimize, ParseOptions, ParseRule, Splitter;
import std.stdio : writeln;

size_t weigh(Entity entity, size_t depth)
{
    size_t weight = depth + entity.head.length + entity.tail.length;
    foreach (child; entity.children)
        weight += weigh(child, depth + 1);
    return weight;
}

void main(string[] args)
{
    ParseOptions options = {rules: [ParseRule("*.d", Splitter.D)]};
    size_t weight;
    foreach (_; 0 .. 20)
    {
        auto root = loadFiles(args[1], options);
        optimize(root);
        weight += weigh(root, 0);
    }
    writeln(weight);
}
