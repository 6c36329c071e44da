"""The types of generated programs, and their expressions. grammar.py explains the holes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """A D type with a discipline of use."""

    type: str
    simplest: str
    kept: str  # the global through which a value escapes
    digest: str  # adds the value `%s` to the checksum
    productions: tuple[str, ...]


FRESH_ARRAYS = (
    "new uint[#digit]",
    "new uint[#int % 9]",
    "new uint[#int % 4 == 0 ? 700 : 5]",
    "[#int, #int, #int]",
    "#&fixed.dup",
    "#&growing.dup",
    "(#&fixed ~ #int)",
    "(#&growing ~ #&fixed.few)",
    "(#&fixed ~ #&fixed.few ~ #int)",
)

KINDS = {
    "int": Kind("uint", "1u", "checksum", "mix(%s);", (
        "#digit", "(#int + #int)", "(#int * 31 ^ #int)", "#&node.value", "#&box.value",
        "#&box.lanes[#int % 4]", "(*#&pointer)", "#&fixed.at(#int)", "#&growing.at(#int)",
        "#&growing.count", "#&text.at(#int)", "#&grid[#int % $].at(#int)", "#&pair.tag",
        "#&node.cells.at(#int)", "uint(#&node is #&node)", "uint(#&pointer is #&pointer)",
        "#&shape.side", "#&nodes.count", "#&quad[#int % 4]", "whole(#real)",
    )),
    "node": Kind("Node", "new Node(1)", "keptNode", "digest(%s);", (
        "new Node(#int)", "new Node(#int, #node)", "new Node(#int, null, #fixed)",
        "either(#a=node.next, #a)", "either(#&box.node, #node)", "#&pair.node",
        "(#int % 2 ? #node : #node)", "(#a=nodes.length ? #a[#int % $] : #node)",
    )),
    "box": Kind("Box*", "new Box", "keptBox", "digest(%s);", (
        "new Box", "new Box(#int)", "new Box(#int, #node)", "(#int % 2 ? #box : #box)",
    )),
    "pair": Kind("Pair", "Pair(new Node(1))", "keptPair", "digest(%s.node);", (
        "Pair(#node, #int)",
    )),
    "pointer": Kind("uint*", "new uint", "keptPointer", "mix(*%s);", (
        "new uint", "new uint(#int)", "&#&node.value", "&#&box.lanes[#int % 4]",
        "(#a=fixed.length ? &#a[#int % $] : #pointer)",
    )),
    "fixed": Kind("uint[]", "new uint[1]", "keptFixed", "digest(%s);", (
        *FRESH_ARRAYS, "#&fixed[$ / 2 .. $]", "#&node.cells", "#&box.lanes[]",
        "#&grid[#int % $]", "#&pointer[0 .. 1]",
    )),
    "growing": Kind("uint[]", "(uint[]).init", "keptGrowing", "digest(%s);", (
        *FRESH_ARRAYS[1::2], "(uint[]).init", "(uint[]).init", "#&growing[0 .. $ / 2]",
        "#&growing[$ / 2 .. $]", "#&node.items",
    )),
    "nodes": Kind("Node[]", "(Node[]).init", "keptNodes", "digest(%s);", (
        "(Node[]).init", "[#node, #node]", "#&nodes.dup", "(#&nodes ~ #node)",
    )),
    "text": Kind("string", '"a"', "keptText", "digest(%s);", (
        '"key"', '"abcdef"[0 .. #int % 7]', "(#text ~ #text.few)", "#&text[$ / 2 .. $]",
        "(#text ~ ':' ~ #text.few)", "#&text.idup",
    )),
    "grid": Kind("uint[][]", "[new uint[1]]", "keptGrid", "digest(%s);", (
        "new uint[][](#int % 4 + 1, #int % 6)", "new uint[][](#digit, #digit)",
        "[#fixed, #fixed]", "#&grid.dup",
    )),
    "table": Kind("uint[uint]", "(uint[uint]).init", "keptTable", "digest(%s);", (
        "(uint[uint]).init", "[0u: #digit, 1u: #digit, 3u: #digit]", "[#int % 5: #int]",
    )),
    "words": Kind("uint[string]", "(uint[string]).init", "keptWords", "digest(%s);", (
        "(uint[string]).init", '["key": #digit, "a": #digit, "ab": #digit]',
    )),
    "fun": Kind("Fun", "keptFun", "keptFun", "mix(%s(2));", (
        "(delegate uint(uint x) => x * #&int + #int)", "(delegate uint(uint x) => x ^ #int)",
    )),
    "shape": Kind("Shape", "new Shape(1)", "keptShape", "mix(%s.area());", (
        "new Shape(#int)", "new Square(#int)", "new Ring(#shape)", "new Keeper(#int)",
        "new #subclass(#int)", "(#int % 2 ? cast(Shape) #shape : #shape)",
    )),
    "sized": Kind("Sized", "keptSized", "keptSized", "mix(%s.size());", (
        "new Square(#int)", "new Ring(#shape)", "new Keeper(#int)",
    )),
    "quad": Kind("uint[4]", "quad(1, 2)", "keptQuad", "digest(%s[]);", (
        "quad(#int, #int)", "#&box.lanes",
    )),
    "real": Kind("double", "0.5", "keptReal", "mix(whole(%s));", (
        "double(#&int % 64)", "(#real + 0.25)", "(#a=reals.length ? #a[#int % $] : 1.5)",
    )),
    "reals": Kind("double[]", "new double[1]", "keptReals", "digestReals(%s);", (
        "new double[#digit]", "new double[#int % 9]", "[#real, #real]", "#&reals.dup", "(#&reals.few ~ #real)",
        "(new double)[0 .. 1]",
    )),
    "bytes": Kind("void[]", "(void[]).init", "keptBytes", "digest(cast(uint[]) %s);", (
        "untyped(#fixed)", "#&bytes.dup", "(#&bytes ~ untyped(#&fixed.few))", "#&bytes[$ / 8 * 4 .. $]",
    )),
    "tagged": Kind("Tagged*", "tag(1)", "keptTagged", "digest(%s);", (
        "tag(#node)", "tag(#node)", "tag(#int)",
    )),
    "counted": Kind("Counted[]", "(Counted[]).init", "keptCounted", "digestCounted(%s);", (
        "new Counted[#int % 4]", "[Counted(#int), Counted(#int)]", "#&counted.dup", "(#&counted ~ #&counted.few)",
        "(new Counted(#int))[0 .. 1]",
    )),
    "owner": Kind("Owner", "new Owner(open())", "keptOwner", "sweep(); expectOpen(%s.handle.id);", (
        "new Owner(open())", "new Owner(#&handles[#int % $])", "(#int % 2 ? #owner : #owner)",
    )),
    "handles": Kind("Handle[]", "[open()]", "keptHandles", "sweep(); expectOpen(%s[#int % $].id);", (
        "[open(), open()]", "#&handles.dup", "(#&handles.few ~ open())", "(&#&owner.handle)[0 .. 1]",
    )),
    "keyed": Kind("uint[Key]", "(uint[Key]).init", "keptKeyed", "digest(%s);", (
        "(uint[Key]).init", '[Key(1, "key"): #digit, Key(2, "a"): #digit]',
    )),
    "links": Kind("Node[uint]", "(Node[uint]).init", "keptLinks", "digest(%s);", (
        "(Node[uint]).init", "[#int % 3: #node]",
    )),
}  # fmt: skip

# Cheaper than a digest, and no call: with these a block can vanish into registers.
GLANCES = {
    "node": "%s.value",
    "box": "%s.value + %s.lanes[1]",
    "pair": "%s.node.value",
    "fixed": "%s.at(0) + %s.at(#int)",
    "growing": "%s.at(#int) + %s.count",
    "text": "%s.at(#int)",
    "grid": "%s[0].at(#int)",
    "shape": "%s.side",
}
