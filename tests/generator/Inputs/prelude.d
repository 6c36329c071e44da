// Types, globals and the checksum that all generated programs share.
module prelude;

import core.memory : GC;
import core.stdc.stdio : fflush, printf, stdout;
import core.stdc.string : memset;
import core.volatile : volatileLoad, volatileStore;
import ldc.intrinsics : llvm_expect;
public import std.array : Appender, appender, split;

extern (C) __gshared string[] rt_options = ["gcopt=parallel:0"];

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
    uint checksum, input = 5;
    Node keptNode;
    Box* keptBox;
    uint* keptPointer;
    uint[] keptFixed, keptGrowing;
    uint[][] keptGrid;
    Fun keptFun;
    Shape keptShape;
    Sized keptSized;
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

void digest(T)(T[] array) if (is(T == Node) || is(T == uint[]))
{
    foreach (element; array)
        digest(element);
}

// A sum, because the order of iteration is unspecified.
void digest(Key)(uint[Key] table)
{
    uint total;
    foreach (key, value; table)
        total += cast(uint) hashOf(key) * (2 * value + 1);
    mix(total);
}

void scrubStack()
{
    ulong[2048] junk = void;
    foreach (ref word; junk)
        volatileStore(&word, 0xA5A5_A5A5_A5A5_A5A5);
}

// Collects, then overwrites blocks that the collector considers free.
void collect()
{
    __gshared void* last;
    scrubStack();
    GC.collect();
    for (size_t size = 16; size <= 65_536; size += size < 128 ? 16 : size)
        foreach (i; 0 .. size <= 128 ? 256 : 4)
            last = memset(GC.malloc(size, GC.BlkAttr.NO_SCAN), 0x5A, size);
}

void reset()
{
    checksum = 0;
    keptNode = new Node(1);
    keptBox = new Box;
    keptPointer = new uint;
    keptFixed = keptGrowing = null;
    keptGrid = new uint[][](1, 1);
    keptFun = &(new Constant).get;
    keptShape = new Shape(1);
    keptSized = new Square(1);
    keptPair = Pair(new Node(2));
    keptNodes = null;
    keptText = null;
    keptTable = null;
    keptWords = null;
}

final class Constant { uint get(uint) { return 1; } }

// Runs one program, then reads all that it left in globals, when its frames are gone.
void run(ulong seed, void function(uint) program)
{
    import core.runtime : Runtime;

    Runtime.traceHandler = null;
    reset();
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
    digest(keptTable);
    digest(keptWords);
    mix(*keptPointer + keptShape.area() + keptPair.tag);
    mix(keptSized.size());
    mix(keptFun(3));
    printf("%llu %08x\n", seed, checksum);
    fflush(stdout);
}
