// Types, globals and the checksum that all generated programs share.
module prelude;

import core.memory : GC;
import core.thread : Thread;
import core.volatile : volatileLoad;
import ldc.intrinsics : llvm_expect;
public import core.thread : Fiber;
public import gauges;
public import std.array : Appender, appender, split;

pragma(inline, false) uint lengthFrom(string text, char wanted)
{
    import std.algorithm.searching : find;
    return cast(uint) text.find(wanted).length;
}

alias Fun = uint delegate(uint);

final class Node
{
    uint value = 7;
    Node next;
    uint[] cells; // written, never appended to
    uint[] items; // appended to, never written

    pragma(inline, true) this(uint value, Node next = null, uint[] cells = null)
    {
        this.value = value;
        this.next = next;
        this.cells = cells;
    }
}

struct Box { uint value; Node node; uint[4] lanes = 3; }

// Small enough to be passed in integer registers.
struct Pair { Node node; uint tag; }

struct Key { uint id; string name; }

struct Tagged
{
    union { Node node; size_t bits; double number; }
    bool isNode;
}

final class Owner
{
    Handle handle;
    pragma(inline, true) this(Handle handle) { this.handle = handle; }
}

// When the collector runs a destructor is unspecified, so only the other runs count.
struct Counted
{
    uint value = 5, copies;
    this(this) { ++copies; ++postblits; }
    ~this()
    {
        if (!GC.inFinalizer)
            destroyed += value + copies;
        value = 0xDEAD;
    }
}

struct Chain
{
    Node first;
    int opApply(scope int delegate(Node) visit)
    {
        uint steps;
        for (auto node = first; node && steps++ < 3; node = node.next)
            if (const stop = visit(node))
                return stop;
        return 0;
    }
}

struct Times
{
    uint rounds;
    pragma(inline, false) int opApply(int delegate(uint) visit)
    {
        foreach (i; 0 .. rounds)
            if (const stop = visit(i))
                return stop;
        return 0;
    }
}

interface Sized { uint size(); }

class Shape
{
    uint side;
    pragma(inline, true) this(uint side) { this.side = side; }
    uint area() { return side; }
    uint visit(Node node) { return node.value + side; }
}

class Square : Shape, Sized
{
    pragma(inline, true) this(uint side) { super(side); }
    override uint area() { return side * side; }
    uint size() { return 4 * side; }
}

final class Ring : Square
{
    Shape inner;
    pragma(inline, true) this(Shape inner) { super(2); this.inner = inner; }
    override uint area() { return inner.area() + 1; }
    override uint visit(Node node) { return inner.visit(node) + 1; }
}

final class Keeper : Shape, Sized
{
    pragma(inline, true) this(uint side) { super(side); }
    override uint visit(Node node) { keptNode = node; return side; }
    uint size() { keptShape = this; return side; }
}

final class Failure : Exception
{
    Node node;
    pragma(inline, false) this(Node node) { super("failure"); this.node = node; }
}

__gshared
{
    uint checksum, postblits, destroyed, input = 5;
    Node keptNode;
    Box* keptBox;
    uint* keptPointer;
    uint[] keptFixed, keptGrowing;
    uint[][] keptGrid;
    Fun keptFun;
    Shape keptShape;
    Sized keptSized;
    uint[4] keptQuad;
    double keptReal = 0;
    double[] keptReals;
    void[] keptBytes;
    Tagged* keptTagged;
    Owner keptOwner;
    Handle[] keptHandles;
    Counted[] keptCounted;
    uint[Key] keptKeyed;
    Node[uint] keptLinks;
}
Pair keptPair;
Node[] keptNodes;
string keptText;
uint[uint] keptTable;
uint[string] keptWords;

pragma(inline, true)
{
    void mix(uint value) { checksum = (checksum ^ value) * 16_777_619 + 1; }
    uint at(T)(const(T)[] array, uint i) { return array.length ? array[i % $] : 0; }
    uint count(T)(T[] array) { return cast(uint) array.length; }
    T[] few(T)(T[] array) { return array[0 .. $ % 7]; }
    Node either(Node node, Node fallback) { return node ? node : fallback; }
    uint[4] quad(uint a, uint b) { return [a, b, a + b, a ^ b]; }
    void[] untyped(T)(T[] array) { return array; }
    uint whole(double number) { return number >= 0 && number < 1e9 ? cast(uint) (4 * number) : number != number; }
    Tagged* tag(Node node) { auto made = new Tagged; made.node = node; made.isNode = true; return made; }
    Tagged* tag(uint value) { auto made = new Tagged; made.number = value; return made; }
    bool rarely(uint value) { return llvm_expect(value % 8 == 3, false); }
}

pragma(inline, false):

uint apply(Fun fun, uint rounds)
{
    uint total;
    foreach (i; 0 .. rounds % 4 + 1)
        total += fun(i);
    return total;
}

T lazily(T)(lazy T value) { return value; }

T opaque(T)(T pointer) { return cast(T) volatileLoad(cast(size_t*) &pointer); }

// A template, so that each module has its body.
pragma(inline, false) void push(T, U : T)(ref T[] all, U one) { all ~= one; }

final class Inline
{
    uint[6] room = 5;
    uint[] used;

    pragma(inline, true) this(uint length) { used = room[0 .. length % 7]; }
}

enum fiberStack = 1 << 18;

void onFiber(void delegate() task) { new Fiber(task, fiberStack).call(); }

void onThread(void delegate() task) { new Thread({ keptPair = Pair(new Node(2)); task(); }).start().join(); }

uint mayKeep(Node node, uint value)
{
    if (rarely(value))
        keptNode = node;
    return ++node.value;
}

uint mayKeep(uint[] array, uint value)
{
    if (rarely(value))
        keptFixed = array[$ / 2 .. $];
    return array.length ? ++array[$ - 1] : 0;
}

uint mayThrow(Node node, uint value)
{
    const before = mayKeep(node, value / 2);
    if (rarely(value))
        throw new Failure(node);
    return node.value += before;
}

void digest(const(uint)[] array)
{
    mix(array.count);
    foreach (value; array)
        mix(value);
}

void digest(string text)
{
    mix(text.count);
    foreach (char letter; text)
        mix(letter);
}

void digest(Node node)
{
    for (uint steps; node && steps < 8; node = node.next, ++steps)
    {
        mix(node.value);
        digest(node.cells);
        digest(node.items);
    }
}

void digest(Box* box)
{
    mix(box.value);
    digest(box.node);
    digest(box.lanes[]);
}

void digestReals(T)(const(T)[] array)
{
    foreach (number; array)
        mix(whole(number));
}

void digest(Tagged* tagged)
{
    if (tagged.isNode)
        digest(tagged.node);
    else
        mix(whole(tagged.number));
}

void digestCounted(const(Counted)[] array)
{
    foreach (ref element; array)
        mix(element.value * 8 + element.copies);
}

void digest(T)(T[] array) if (is(T == Node) || is(T == uint[]))
{
    foreach (element; array)
        digest(element);
}

// A sum, because the order of iteration is unspecified.
void digest(K, V)(V[K] table)
{
    uint total;
    foreach (key, value; table)
    {
        static if (is(V == Node))
            const number = value.value;
        else
            const number = value;
        total += cast(uint) hashOf(key) * (2 * number + 1);
    }
    mix(total);
}

void fillGlobals()
{
    keptNode = new Node(1);
    keptBox = new Box;
    keptPointer = new uint;
    keptGrid = new uint[][](1, 1);
    keptFun = &(new Constant).get;
    keptShape = new Shape(1);
    keptSized = new Square(1);
    keptPair = Pair(new Node(2));
    keptTagged = tag(1);
    keptOwner = new Owner(open());
    keptHandles = [open()];
}

final class Constant { uint get(uint) { return 1; } }

// Runs one program, then reads all that it left in globals, when its frames are gone.
void run(void function(uint) program, void function() digestTables)
{
    import core.runtime : Runtime;

    Runtime.traceHandler = null;
    fillGlobals();
    try
        program(volatileLoad(&input));
    catch (Failure failure)
    {
        scrubStack();
        digest(failure.node);
    }
    collect();
    digest(keptNode);
    digest(keptBox);
    digest(keptFixed);
    digest(keptGrowing);
    digest(keptGrid);
    digest(keptPair.node);
    digest(keptNodes);
    digest(keptText);
    digest(keptQuad[]);
    mix(whole(keptReal));
    digestReals(keptReals);
    digest(cast(uint[]) keptBytes);
    digest(keptTagged);
    digestCounted(keptCounted);
    digestTables();
    expectOpen(keptOwner.handle.id);
    expectOpen(keptHandles[$ - 1].id);
    mix(destroyed);
    mix(*keptPointer + keptShape.area() + keptPair.tag);
    mix(keptSized.size());
    mix(keptFun(3));
    report(checksum);
}
