// Rule: a pointer stored in local memory is live across the back edge as much as one in a phi.
// Nothing leaves the function, yet all the nodes exist at once.
// Aims at: arena
import harness;

struct Link { Link* next; int weight; }
final class Chain { Link* head; }

pragma(inline, false) long subject(int count)
{
    auto chain = new Chain;
    foreach (i; 1 .. count + 1)
        chain.head = new Link(chain.head, i);
    long total;
    int steps;
    for (auto link = chain.head; link && steps <= count; link = link.next, ++steps)
        total += link.weight;
    return total;
}

int main(string[] args)
{
    const one = cast(int) args.length;
    expect("total weight", subject(30 * one), 465);
    return verdict();
}
