"""Productions that magnify a waste of memory or stack until it stands out from the noise of a conservative collector.

A program has at most one, and runs it once. grammar.py explains the holes.
"""

# A queue that stays short while 100,000 nodes pass. Whatever still points to its first node keeps them all.
# So would a stale word in a dead frame, which is no fault of the plugin's.
DRAIN = """Node #t:own = #h; scrubStack();
foreach (uint #i:own; 0 .. input * 20_000) {
    #t = #t.next = new Node(#i);
    if (#i >= 10) #h = #h.next;
}
sweep();
mix(#h.value + #t.value);"""
FIRST_NODES = (
    "",
    "digest(#h);",
    "digest(new Box(#int, #h));",
    "digest(new Node(#int, #h));",
    "digest([#h, #h]);",
    "Node[] #a:own;\nforeach (uint #j:own; 0 .. input) #a ~= #h;\ndigest(#a);",
    "Node[] #a:own = new Node[input];\n#a[0] = #h;\ndigest(#a);",
    "auto #a:own = appender!(Node[]);\n#a.put(#h);\ndigest(#a[]);",
    "digest(tag(#h));",
)
QUEUES = tuple(f"Node #h:own = new Node(#int);\n{holder}\n{DRAIN}".replace("\n\n", "\n") for holder in FIRST_NODES)

# An array that stays short while 3,000 elements pass. Room for all of them, each time, would take megabytes.
RESETS = (
    "#l ~= #a; #a = null;",
    "#l ~= #a; #a = #a[$ .. $];",
    "#l ~= #a; #a = [#i];",
    "#l ~= #a.dup; #a.length = 0;",
    "mix(#a.count); #a = null;",
    "#l ~= #a; #a = #a[$ - 1 .. $].dup;",
)
SPLITTERS = tuple(
    f"""uint[][] #l:own;
    uint[] #a:own;
    foreach (uint #i:own; 0 .. input * 600) {{
        #a ~= #i + #int;
        if (#i % (#digit + 1) == 0) {{ {reset} }}
    }}
    sweep();
    digest(#l);"""
    for reset in RESETS
)
BULK = QUEUES + SPLITTERS

# Ways for one level of a recursion to reach the next, which is NEXT(ARGUMENTS).
TAIL_CALLS = (
    "return atBottom(depth) ? 1 : NEXT(ARGUMENTS);",
    "return atBottom(depth) ? 1 : opaque(&NEXT)(ARGUMENTS);",
)
INNER_CALLS = (
    "uint #r:int = atBottom(depth) ? 1 : NEXT(ARGUMENTS);",
    "uint #r:int = atBottom(depth) ? 1 : NEXT(ARGUMENTS);",
    "uint #r:int = atBottom(depth) ? 1 : opaque(&NEXT)(ARGUMENTS);",
    "uint #r:int = atBottom(depth) ? 1 : apply(delegate uint(uint x) => NEXT(ARGUMENTS), 0);",
    'if (!atBottom(depth)) foreach (dchar #c:own; "é") mix(NEXT(ARGUMENTS));',
    "if (!atBottom(depth)) foreach (uint #i:own; Times(1)) mix(NEXT(ARGUMENTS));",
)
DESCENTS = (
    "mix(NEXT(ARGUMENTS));",
    "void #g:own() {\ntry { mix(NEXT(ARGUMENTS)); } catch (Failure) {}\n}\nonFiber(&#g);",
)
