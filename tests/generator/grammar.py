"""The statements of generated programs.

Holes in a production:

    #kind      an expression of that kind
    #&kind     a variable of that kind
    #a=kind    the same, named `a` for the rest of the production
    #a:kind    a new variable, named `a`; no other production sees one of kind `own`
    #a         the variable named `a`
    #digit     a small constant, for sizes that are fixed
    #subclass  a new class with a random method
    ...        random statements
    ...leaf    random statements that neither call generated code nor throw

Three rules keep programs free of unspecified behaviour:

- Whether an append moves cannot be seen. A `fixed` array is written but never appended to, a
  `growing` one the reverse, and the two never share a block. An `own` array may do both, as
  it has no alias until its last write.
- No expression has a side effect whose order can be seen, no reference variable is null and every index is in range.
- Nothing points into a frame, and no closure captures a `ref` parameter.

Only one operand of a concatenation is unbounded, so that sizes do not grow exponentially.
"""

# Productions for any kind, in which KIND, TYPE, KEPT and DIGEST(variable) stand for its fields.
DECLARATION = "TYPE #a:KIND = #KIND;"
GENERIC = (
    DECLARATION,
    "#&KIND = #KIND;",
    "DIGEST(#&KIND)",
    "TYPE #a:KIND = #KIND;\n...\nDIGEST(#a)",
    "TYPE #a:KIND = KEPT;",
    "KEPT = #&KIND;",
    "TYPE #a:KIND = #KIND;\nif (rarely(#int)) {\nKEPT = #a;\n}\n...\nDIGEST(#a)",
    """TYPE #a:KIND = #KIND;
    foreach (uint #i:int; 0 .. #int % 4 + 2) {
        TYPE #b:KIND = #KIND;
        ...
        DIGEST(#a)
        #a = #b;
    }""",
    """TYPE[2] #a:own = [cast(TYPE) #KIND, cast(TYPE) #KIND];
    foreach (uint #i:int; 0 .. #int % 4 + 3) {
        TYPE #b:KIND = #KIND;
        #a[#i % 2] = #b;
        TYPE #c:KIND = #a[(#i + 1) % 2];
        ...
        DIGEST(#c)
    }""",
)

# Statements by theme. Each program draws a few themes, so that they meet often. constructs.py has more.
THEMES = {
    "control": (
        "foreach (uint #i:int; 0 .. #int % 5) {\n...\n}",
        "foreach (uint #i:int; 0 .. #digit) {\n...\nif (#int % 4 == 0) break;\n...\n}",
        "foreach (uint #i:int; #&growing.few) {\n...\n}",
        "foreach (Node #n:node; #&nodes.few) {\n...\n}",
        "if (#int % 2) {\n...\n}\nelse {\n...\n}",
        "if (#int % 16 == 3) {\n...\n}",
    ),
    "memory": (
        "#&node.value += #int;",
        "#&node.next = #node;",
        "#&node.cells = #fixed;",
        "#&box.node = #node;",
        "*#&box = *#&box;",
        "*#&pointer += #int;",
        "if (#a=fixed.length) #a[#int % $] = #int;",
        "#&fixed[] = #int;",
        "#&grid[#int % $] = #fixed;",
        "Node #n:node = new Node(#int);\nmix(#n is null);",
        "keptBox = new Box(#int);\nmix(keptBox is null);",
        "uint[] #a:fixed = new uint[#int % 3];\nmix(#a.ptr is null);",
        """Box* #b:box = new Box(#int, #node);
        foreach (uint #i:int; 0 .. #int % 4 + 2) {
            Node #n:node = new Node(#i);
            ...
            digest(#b.node);
            #b.node = #n;
        }""",
    ),
    "blocks": (
        """uint[] #a:fixed = new uint[#int % 12 + 1];
        foreach (ref #e:own; #a) #e += #int;
        ...
        digest(#a);""",
        """Node #h:own = null;
        foreach (uint #i:int; 0 .. #int % 6 + 1) {
            #h = new Node(#int, #h);
            ...
        }
        digest(#h);""",
        """uint[][] #g:grid = new uint[][](#int % 4 + 1, #int % 5 + 1);
        #g[#int % $][#int % $] = #int;
        ...
        digest(#g);""",
        """uint[][] #g:own = new uint[][#digit];
        foreach (ref #r:own; #g) #r = new uint[#int % 5 + 1];
        #g[#int % $][0] = #int;
        digest(#g);""",
    ),
    "rounds": (
        """uint[] #a:fixed = new uint[#int % 6 + 1];
        foreach (uint #i:int; 0 .. #int % 4 + 2) {
            uint[] #b:fixed = new uint[#int % 6 + 1];
            #b[#int % $] = #a.at(#int) + #i;
            ...
            #a = #b;
        }
        digest(#a);""",
        """Node #a:node = new Node(#int);
        foreach (uint #i:int; 0 .. #int % 4 + 2) {
            Node #b:node = new Node(#i);
            digest(#a);
            ...
            #a = #b;
        }""",
    ),
    "scratch": (
        """foreach (uint #i:int; 0 .. #int % 3 + 1) {
            uint[] #a:fixed = new uint[#int % 512 + 16_000];
            #a[#int % $] = #int;
            ...
            mix(#a.at(#int));
        }""",
        "uint[] #a:fixed = new uint[20_000];\n#a[#int % $] = #int;\n...\ndigest(#a);",
    ),
    "rare": (
        """Node #n:node = new Node(#int);
        if (rarely(#int)) {
            keptNode = #n;
        }
        #n.value += #int;
        ...
        digest(#n);""",
        """Box* #b:box = new Box(#int);
        ...
        if (rarely(#int)) {
            keptPointer = &#b.lanes[#int % 4];
        }
        #b.lanes[#int % 4] = #int;
        digest(#b);""",
        "Node #n:node = new Node(#int);\nmix(mayKeep(#n, #int));\n...\n#n.value += #int;\ndigest(#n);",
        "Node #n:node = new Node(#int);\n...\nmix(mayThrow(#n, #int));\n...\ndigest(#n);",
        "uint[] #a:fixed = #fixed;\nmix(mayKeep(#a, #int));\n...\n#a[] += #int;\ndigest(#a);",
    ),
    "append": (
        "#&growing ~= #int;",
        "#&growing ~= #&fixed.few;",
        "#&nodes ~= #node;",
        "#&node.items ~= #int;",
        "if (#a=growing.length) #a = #a[0 .. $ - 1];",
        "#&growing.length = #int % 12;",
        "foreach (uint #i:int; 0 .. #int % 40) {\n#&growing ~= #int;\n...leaf\n}",
        "foreach (uint #i:int; 0 .. #int % 40) {\n#&node.items ~= #int;\n}",
        "foreach (uint #i:int; 0 .. #int % 9) {\nkeptGrowing ~= #int;\n...\n}",
        "foreach (uint #i:int; 0 .. #int % 20) {\n#&growing ~= #int;\n#&growing ~= #i;\n}",
    ),
    "runs": (
        "#a=growing ~= #int;\n#a ~= #int;\n#a ~= #int;",
        "keptText ~= '<';\nkeptText ~= #text.few;\nkeptText ~= '>';",
        "#n=node.items ~= #int;\n#n.items ~= #&growing.few;",
        "#&text ~= #text.few ~ #text.few;",
        "keptText ~= #text.few ~ '/' ~ keptText.few;",
        "#a=growing ~= #a.few ~ #&fixed.few;",
        "#&growing ~= [#int, #int];",
        """uint[] #a:own;
        foreach (uint #i:int; 0 .. #int % 300) {
            #a ~= #int;
        }
        keptGrowing = #a;""",
    ),
    "buffers": (
        """uint[] #a:own;
        foreach (uint #i:int; 0 .. #int % 4 == 0 ? 400 : 9) {
            #a ~= #int;
            if (#int % 3 == 0) #a = #a[0 .. $ - 1];
            if (#a.length) #a[#int % $] += #i;
        }
        ...
        digest(#a);""",
        """uint[] #a:growing;
        foreach (uint #i:int; 0 .. #int % 9) {
            #a ~= #int;
            ...
        }
        digest(#a);""",
        """Node[] #a:own;
        foreach (uint #i:int; 0 .. #int % 9) {
            #a ~= #node;
        }
        ...
        digest(#a);""",
        """uint[] #a:own;
        foreach (uint #i:int; 0 .. #int % 50) {
            #a ~= #int;
        }
        keptGrowing = #a;""",
        """uint[] #a:own;
        #a.reserve(#int % 4 == 0 ? 200 : #int % 9);
        foreach (uint #i:int; 0 .. #int % 90) {
            if (#int % 3) #a ~= #int;
            else #a.length += #int % 3;
            if (#int % 4 == 0) (#a = #a[0 .. $ / 2]).assumeSafeAppend();
            mix(#a.at(#int));
        }
        ...
        digest(#a);""",
        """uint[] #a:own;
        #a.length = #int % 9 + 2;
        #a[#int % $] = #int;
        #a = #a[0 .. $ / 2];
        #a.assumeSafeAppend();
        #a ~= #int;
        uint[] #b:fixed = #a;""",
    ),
    "builders": (
        "uint #x:int = #int;\nkeptGrowing ~= #x;\nkeptGrowing ~= #x + 1;",
        "uint[] #a:fixed = new uint[#b=growing.length];\n#a[] = #b[];\nkeptFixed = #a;",
        """Appender!(uint[]) #a:own;
        foreach (uint #i:int; 0 .. #int % 40) {
            #a.put(#int);
            ...leaf
        }
        uint[] #b:fixed = #a[];""",
        """auto #a:own = appender!string;
        foreach (uint #i:int; 0 .. #int % 9) {
            #a.put(#text.few);
        }
        string #b:text = #a[];""",
        """auto #a:own = appender!(Node[]);
        foreach (uint #i:int; 0 .. #int % 4 == 0 ? 70 : 5) {
            #a.put(#node);
            ...
            digest(#a[][#int % $]);
        }""",
        """auto #a:own = appender!(uint[]);
        foreach (uint #i:int; 0 .. #int % 9) {
            #a.put(#&fixed.few);
            uint[] #b:fixed = #a[];
            ...
        }
        digest(#a[]);""",
        "auto #a:own = (#text ~ ':').split(':');\nstring #b:text = #a[#int % $];\n...\nmix(#a.count);",
        """string #a:text;
        foreach (uint #i:int; 0 .. #int % 30) {
            #a ~= cast(dchar) (#int % 0x110000 >> #i % 17);
        }""",
        "auto #a:own = #&fixed ~ #int;\nauto #b:own = #int ~ #a;\nuint[] #c:fixed = #b.dup;",
        """uint[] #a:own = #&fixed.few ~ #int;
        foreach (uint #i:int; 0 .. #int % 70) {
            #a ~= #int;
        }
        uint[] #b:fixed = #a;""",
    ),
    "copies": (
        """size_t #n:own = #a=fixed.length < #b=growing.length ? #a.length : #b.length;
        #a[0 .. #n] = #b[0 .. #n];""",
        "uint[] #a:fixed = new uint[#b=fixed.length];\n#a[] = #b[];\nkeptFixed = #a;",
        "#a=fixed[0 .. $ / 2] = #a[$ - $ / 2 .. $];",
        "Node[] #a:own = new Node[#b=nodes.length];\n#a[] = #b[];\nNode[] #c:nodes = #a;",
        """uint[] #a:own = new uint[#int % 40];
        foreach (ref #e:own; #a) #e = #int;
        keptFixed = #a;""",
        "uint[] #a:own = new uint[#int % 40];\n#a[] = #int;\nkeptFixed = #a;",
    ),
    "tables": (
        "#&table[#int % 5] = #int;",
        "#&table.remove(#int % 5);",
        "#&words[#text] += #int;",
        "uint #k:own = #int % 5;\nif (#k in #t=table) mix(#t[#k]);\nelse #t[#k] = #int;",
        "uint #k:own = #int % 5;\nif (#k in keptTable) keptTable[#k] += #int;",
        "string #k:own = #text;\nif (#k in #t=words) mix(#t[#k]);",
        "string #k:text = #text.few ~ '.';\nmix(++keptWords[#k]);\n...\ndigest(#k);",
        "string #k:text = #text.few.idup;\nif (#k !in keptWords) keptWords[#k] = #int;\n...",
        """uint #k:own = #int % 5;
        mix(#k in #t=table ? #t[#k] : 9);
        ...
        if (auto #p:own = #k in #t) *#p += #int;""",
    ),
    "literals": (
        "enum #t:own = [0u: #digit, 2u: #digit, 3u: #digit];\nif (auto #p:own = (#int % 5) in #t) mix(*#p);",
        'enum #t:own = ["key": #digit, "ab": #digit];\nif (auto #p:own = #text in #t) mix(*#p);',
        """foreach (uint #i:int; 0 .. 3) {
            uint[uint] #t:table = [0u: #digit, 1u: #digit];
            if (auto #p:own = (#i % 2) in #t) mix(*#p);
            ...
        }""",
    ),
    "closures": (
        "uint #g:own(uint #x:int) {\n...leaf\nreturn #int;\n}\nFun #f:fun = &#g;",
        "uint #r:int = #&fun(#int);",
        "uint #r:int = apply(#fun, #int);",
        "uint #r:int = apply(delegate uint(uint x) => x + #&int, #int);\nmix(#r);",
    ),
    "classes": (
        "uint #r:int = #&shape.visit(#node);",
        "Shape #s:shape = #shape;\nuint #r:int = #s.visit(#node);\nmix(#r + #s.area());",
        "Sized #s:sized = #sized;\n...\nmix(#s.size());",
        "if (Ring #r:own = cast(Ring) #&shape) {\nShape #s:shape = #r.inner;\n...\n}",
        "if (Sized #s:sized = cast(Sized) #&shape) {\nmix(#s.size());\n}",
        "keptShape = #shape;\n...\nmix(cast(Square) keptShape is null);",
        "mix(cast(Keeper) keptSized is null);",
        "Shape #s:shape = cast(Shape) #&sized;",
    ),
    "exceptions": (
        "if (#int % 7 == 0) throw new Failure(#node);",
        """try {
            ...
            if (#int % 2) throw new Failure(#node);
        }
        catch (Failure #f:own) {
            Node #n:node = #f.node;
            ...
        }""",
        "try {\n...\n}\nfinally {\n...leaf\n}",
        "scope (exit) {\n...leaf\n}",
    ),
    "collections": ("collect();", "scrubStack();"),
}

# Matches a production that may run generated code or unwind.
NOT_LEAF = r"[tT]hrow|try|scope \(|apply\(|\.visit\(|#g:own\(|#&fun\(|:fun\b|goto #"

# What starts a closure: the rest of its line, and its block, must not see `ref` parameters.
CLOSURES = ("delegate", "#g:own(")
