// Keeps a heap of small trees, of the given size in MB, and replaces them at random. stderr gets the longest pause.
import core.memory : GC;
import core.stdc.stdio : fprintf, printf, stderr;
import std.conv : to;

final class Node
{
    Node left, right;
    this(int depth) { if (depth) { left = new Node(depth - 1); right = new Node(depth - 1); } }
}

__gshared Node[] trees;

void main(string[] args)
{
    // A tree has 127 nodes of 32 bytes.
    trees = new Node[args[1].to!size_t * 256];
    foreach (ref tree; trees)
        tree = new Node(6);
    uint state = 1;
    foreach (_; 0 .. 300_000)
    {
        state = state * 1_664_525 + 1_013_904_223;
        trees[(state >> 8) % $] = new Node(6);
    }
    printf("%u\n", state);
    fprintf(stderr, "longest pause: %lld\n", GC.profileStats.maxPauseTime.total!"usecs");
}
