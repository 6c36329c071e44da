// std.container: shortest paths with a red-black tree as the queue, and a list for each route.
import std.container : DList, redBlackTree;
import std.range : walkLength;
import std.stdio : writeln;
import std.typecons : tuple;

struct Edge { size_t to, cost; }

size_t routeLength(const Edge[][] graph, size_t from, size_t to)
{
    size_t[size_t] cost = [from: 0], previous;
    auto queue = redBlackTree(tuple(size_t(0), from));
    while (queue.front[1] != to)
    {
        const node = queue.front[1];
        queue.removeFront();
        foreach (edge; graph[node])
        {
            size_t total = cost[node] + edge.cost;
            if (total >= cost.get(edge.to, size_t.max))
                continue;
            cost[edge.to] = total;
            previous[edge.to] = node;
            queue.insert(tuple(total, size_t(edge.to)));
        }
    }
    DList!size_t route;
    for (auto node = to; node != from; node = previous[node])
        route.insertFront(node);
    return cost[to] + route[].walkLength;
}

void main()
{
    auto graph = new Edge[][500];
    foreach (node, ref edges; graph)
        foreach (step; [1, 7, 31, 113])
            edges ~= Edge((node + step) % graph.length, 1 + node * step % 17);
    size_t sum;
    foreach (i; 0 .. 3000)
        sum += routeLength(graph, i % 500, i * 37 % 500);
    writeln(sum);
}
