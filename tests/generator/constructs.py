"""More themes of statements: the parts of D beyond classes, slices and loops. grammar.py explains the holes."""

CONSTRUCTS = {
    # Static arrays reach the runtime's hooks by reference, and those of 16 bytes are the size of a slice.
    "statics": (
        "#&growing ~= #&quad ~ #&quad;",
        "keptGrowing ~= #&quad ~ #&box.lanes;",
        "uint[] #a:fixed = #&quad ~ #&quad ~ #int;",
        "uint[] #a:fixed = (#&quad ~ #&quad).dup;",
        "#&growing ~= #&quad;",
        "uint[2] #a:own = #int;\nkeptGrowing ~= #a ~ #&quad;",
        "Node[2] #a:own = [#node, #node];\n...\nkeptNodes ~= #a ~ #a;",
        "char[16] #a:own = cast(char) (#int % 26 + 'a');\nkeptText ~= #a ~ #a;",
        "uint[4][] #a:own = new uint[4][#digit];\n#a[#int % $] = #quad;\n#a ~= #&quad;\n...\ndigest(#a[#int % $][]);",
        "#&box.lanes = #quad;",
        "#&quad[#int % 4] += #int;",
    ),
    "floats": (
        "if (#a=reals.length) #a[#int % $] = #real;",
        "#&reals[] = #real;",
        "double* #p:own = new double;\n...\nif (#int % 2) *#p = #real;\nmix(whole(*#p));",
        "float[] #a:own = new float[#int % 9 + 1];\n#a[#int % $] = #real;\n...\ndigestReals(#a);",
        "float[] #a:own;\n#a.length = #int % 9;\n#a ~= #real;\n#a.length += #digit;\ndigestReals(#a);",
        "real[] #a:own = [#real, #real];\n#a ~= #real;\n...\ndigestReals(#a);",
        "double[][] #g:own = new double[][](#digit, #digit);\n#g[0][0] = #real;\ndouble[] #a:reals = #g[#int % $];",
    ),
    "unions": (
        "#a=tagged.bits = #b=tagged.bits; #a.isNode = #b.isNode;",
        "keptTagged.number = #b=tagged.number; keptTagged.isNode = #b.isNode;",
        "Tagged* #a:tagged = tag(#node);\n...\nNode #n:node = #a.isNode ? #a.node : #node;",
        "*#&tagged = *#tagged;",
        "Tagged #a:own;\n#a.node = #node;\nTagged #b:own;\n#b.bits = #a.bits;\n...\nNode #n:node = #b.node;",
    ),
    "untyped": (
        "uint[] #a:fixed = cast(uint[]) #bytes;",
        "void[] #a:own;\n#a ~= untyped(#&fixed.few);\n#a ~= #&quad[];\n...\nvoid[] #b:bytes = #a;",
        "void[] #a:own = untyped(#nodes);\n...\nNode[] #b:nodes = cast(Node[]) #a;",
        "void[] #a:bytes = new void[#b=bytes.length];\n#a[] = #b[];",
        """void[] #a:own = untyped(new Node[#digit]);
        (cast(Node[]) #a)[0] = #node;
        ...
        collect();
        Node #n:node = (cast(Node[]) #a)[0];""",
    ),
    "lifetimes": (
        "if (true) {\nCounted #a:own = Counted(#int);\n...leaf\nCounted[] #b:counted = [#a, #a];\n...leaf\n}",
        "if (#a=counted.length) #a[#int % $] = Counted(#int);",
        "uint #n:own = postblits;\nCounted[] #a:counted = #&counted.few ~ #&counted.few;\nmix(postblits - #n);",
        "Counted* #p:own = new Counted(#int);\n...\nmix(#p.value);",
        "Counted[] #a:counted = new Counted[#b=counted.length];\n#a[] = #b[];",
        """Counted[] #a:own;
        foreach (uint #i:int; 0 .. #int % 20) {
            #a ~= #&counted.few;
            if (#a.length) mix(#a[$ - 1].value + (#a[$ - 1].copies > 0));
        }""",
    ),
    "finalizers": (
        "Owner #a:owner = #owner;\n...\nsweep(); expectOpen(#a.handle.id);",
        "Handle[] #a:handles = #handles;\n...\nsweep(); expectOpen(#a[#int % $].id);",
        "#&owner.handle = open();",
        "Handle* #p:own = new Handle(open().tupleof[0]); #p.id = #p.resource.id;\n...\nsweep(); expectOpen(#p.id);",
        """Handle[] #a:own;
        foreach (uint #i:int; 0 .. #digit) {
            #a ~= open();
        }
        ...
        if (#a.length) { sweep(); expectOpen(#a[0].id); }""",
        """Handle #h:own = open();
        Fun #f:own = delegate uint(uint x) => expectOpen(#h.id);
        ...
        sweep(); mix(#f(1));""",
    ),
    # One thread or fiber runs at a time, in a fixed order.
    "threads": (
        "void #g:own() {\n...leaf\n}\nonThread(&#g);",
        "void #g:own() {\n...leaf\n}\nonFiber(&#g);",
        """void #g:own() {
            Node #n:node = #node;
            ...leaf
            Fiber.yield();
            ...leaf
            digest(#n);
        }
        Fiber #f:own = new Fiber(&#g, fiberStack);
        #f.call();
        ...
        if (#f.state == Fiber.State.HOLD) #f.call();""",
        """void #g:own() {
            foreach (uint #i:int; 0 .. 40) {
                keptGrowing ~= #i;
                if (#i % 19 == 18) Fiber.yield();
            }
        }
        for (auto #f:own = new Fiber(&#g, fiberStack); #f.state == Fiber.State.HOLD; #f.call()) {
            keptGrowing ~= #int;
        }""",
        """void #g:own() {
            enum #t:own = [0u: #digit, 2u: #digit];
            foreach (uint #i:own; 0 .. input) {
                if (auto #p:own = (#i % 3) in #t) mix(*#p);
                Fiber.yield();
            }
        }
        Fiber #f:own = new Fiber(&#g, fiberStack); #f.allowMigration();
        onThread({ #f.call(); });
        collect();
        while (#f.state == Fiber.State.HOLD) #f.call();""",
    ),
    "jumps": (
        """switch (#int % 4) {
            case 0: {
                ...
                break;
            }
            case 1: {
                ...
                goto default;
            }
            default: {
                ...
            }
        }""",
        """switch (#text) {
            case "key", "ab": {
                ...
                break;
            }
            default: {
                ...
            }
        }""",
        "if (#int % 3 == 0) goto #l:own;\nif (true) {\n...\n}\n#l: mix(#int);",
        # A loop with two entries, in which the previous block is still live.
        """Node #a:node = #node;
        uint #c:own;
        if (#int % 2) goto #m:own;
        #l:own: if (true) {
            Node #b:node = new Node(#int);
            ...
            digest(#a);
            #a = #b;
        }
        #m: if (true) {
            ...
        }
        if (++#c < 3) goto #l;""",
        """#l:own: foreach (uint #i:int; 0 .. #digit) {
            foreach (uint #j:int; 0 .. #int % 30) {
                #&growing ~= #j;
                if (#int % 23 == 0) continue #l;
                if (#int % 29 == 1) break #l;
            }
            ...
        }""",
    ),
    "visitors": (
        "foreach (Node #n:node; Chain(#node)) {\n...\n}",
        "foreach (uint #i:int; Times(#int % 4)) {\n...\nif (#int % 5 == 0) break;\n}",
        'foreach (dchar #c:own; "aé") {\n...leaf\n}',
        "Node #n:node = lazily(#node);",
    ),
    "resets": (
        "#&growing = null;",
        """foreach (uint #i:int; 0 .. #int % 90) {
            #a=growing ~= #int;
            if (#int % 9 == 0) #a = #growing;
            if (#int % 5 == 0 && #a.length) #a.length -= 1;
        }""",
        """uint[] #a:own;
        foreach (uint #i:int; 0 .. #int % 200) {
            #a ~= #i;
            if (#i % 70 == #digit) { keptGrowing = #a; #a = null; }
        }
        digest(#a);""",
        """Node[] #a:own;
        foreach (uint #i:int; 0 .. #int % 90) {
            #a ~= #node;
            if (#a.length > #digit) { mix(#a[0].value); #a = #a[1 .. $]; }
        }
        digest(#a);""",
    ),
    # Tables that no other statement sees, and so may start on the stack.
    "scratch": (
        """uint[uint] #t:own;
        foreach (uint #i:int; 0 .. #int % 40) {
            #t[#int % 31] += #i;
            ...leaf
        }
        mix(cast(uint) #t.length + #t.get(#int % 31, 0));""",
        """Node[uint] #t:own;
        foreach (uint #i:int; 0 .. #int % 30 + 1) {
            #t[#i] = #node;
        }
        ...
        Node #n:node = #t[0];""",
        """uint[string] #t:own;
        #t[#text] = #int;
        uint* #p:own = &#t.require(#text.few, #digit);
        ...
        #t.remove(#text);
        mix(*#p);
        foreach (#e:own; #t.byKeyValue) mix(#e.value);""",
        """uint[uint] #t:own;
        foreach (uint #i:own; 0 .. #int % 200) #t[3 * #i] = #i;
        ...leaf
        mix(cast(uint) #t.length + #t.get(#int % 99, 0));""",
        "uint[uint] #t:own;\n#t[#int % 5] = #int;\nuint* #p:pointer = &#t.require(#int % 5);\n...",
        "uint[uint] #t:own;\n#t[#int % 5] = #int;\n...\nif (#int % 2) keptTable = #t;",
    ),
    # The callees are in the prelude.
    "helpers": (
        """uint[] #a:own;
        foreach (uint #i:int; 0 .. #int % 90) {
            push(#a, #int);
            if (#int % 7 == 0) #a = #a[0 .. $ - 1];
            ...leaf
        }
        digest(#a);""",
        "uint[] #a:own;\npush(#a, #int);\nuint[] #b:growing = #a;\n...\n#a = null;\npush(#a, #int);\ndigest(#a);",
        "uint[] #a:own;\npush(#a, #int);\n...\npush(#a, #a[0]);\nif (#int % 2) keptGrowing = #a;\nmix(#a[1]);",
        """Node[] #a:own;
        foreach (uint #i:int; 0 .. #int % 50) {
            push(#a, #node);
            if (#int % 11 == 0) #a = null;
            ...leaf
        }
        digest(#a);""",
        "Handle[] #a:own;\npush(#a, open());\n...\nsweep(); expectOpen(#a[0].id);",
        "auto #s:own = new Inline(#int);\n...\ndigest(#s.used);",
        "auto #s:own = new Inline(#int);\nuint[] #a:fixed = #s.used;\n...",
    ),
    "strings": (
        "string #k:own = #text;\nmix(#k !in #&words);\n...leaf\nmix(#k !in keptWords);",
        "string #k:own = #text;\nforeach (#t:own; [#words, keptWords, #words]) mix(#k !in #t);",
        """char[] #k:own = (#text.few ~ 'a').dup;
        mix(#k !in #&words);
        #k[#int % $] = 'a';
        mix(#k !in keptWords);""",
        '#&words["key"] += #int;',
        """mix(lengthFrom(#text, "ab:y"[#int % 4]));
        foreach (round; 0 .. input) mix(keptText[0 .. round % ($ + 1)] == keptText[$ - round % ($ + 1) .. $]);""",
        """foreach (uint #i:int; 0 .. #int % 40) {
            mix(keptText[0 .. $ / 2] == keptText[$ - $ / 2 .. $]);
            keptText = #text;
        }""",
        """Appender!string #a:own;
        foreach (uint #i:int; 0 .. #int % 40) {
            #a.put(cast(dchar) (#int % 0xD000 >> #i % 13));
            #a.put(#text.few);
        }
        string #b:text = #a[];""",
        'foreach_reverse (#i:own, wchar #c:own; "a€😀") {\nmix(cast(uint) #i + #c);\n...leaf\n}',
        'foreach (char #c:own; "é😀"w) {\nmix(#c);\nif (#int % 5 == 0) break;\n}',
    ),
    "records": (
        "#&keyed[Key(#int % 3, #text)] += #int;",
        "Key #k:own = Key(#int % 3, #text);\nif (#k in #t=keyed) mix(#t[#k]);\nelse #t[#k] = #int;",
        "#&links[#int % 5] = #node;",
        "Node #n:node = #&links.require(#int % 5, #node);",
        "uint #k:own = #int % 5;\nNode #n:node = #k in #t=links ? #t[#k] : #node;",
        "mix(++keptWords.require(#text.few ~ '.', #int));",
        "#&table.update(#int % 5, () => 1u, (ref uint x) { ++x; });",
        "uint #k:own = #int % 5;\n#t=table[#k] = #int;\nmix(#k !in #t);\n#&table.clear();\nmix(#k !in #t);",
        "uint #k:own = #int % 5;\nuint* #p:pointer = &#t=table.require(#k);\n#t.rehash;\n*#p += #int;\nmix(#t[#k]);",
        "uint #k:own = #int % 5;\nmix(#k !in #t=links);\n#t.remove(#int % 5);\n#t.rehash;\nmix(#k !in #t);",
        "#&keyed.clear();",
    ),
}
