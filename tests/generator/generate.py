"""Expand the grammar into the program of a seed."""

import random
import re
from collections import deque
from dataclasses import dataclass, field, replace

from .constructs import CONSTRUCTS
from .grammar import CLOSURES, DECLARATION, GENERIC, NOT_LEAF, THEMES
from .kinds import GLANCES, KINDS
from .tree import Block, Clause, Program, Statement, Text, prefix
from .workloads import BULK, DESCENTS, INNER_CALLS, TAIL_CALLS

HOLE = re.compile(r"#(?:(?P<name>[a-z])\b(?:(?P<how>[:=])(?P<of>\w+))?|(?P<ref>&?)(?P<kind>\w+))")
VARIABLE_KINDS = re.compile(r"#(?:&|[a-z]=)(\w+)")
ATTRIBUTES = ("pragma(inline, false) ", "pragma(inline, false) ", "")
ALL_THEMES = THEMES | CONSTRUCTS
# Productions in a program. Most are small, since compiling is nearly all of the cost.
SIZES = (3, 4, 5, 6, 8, 16)
MAX_NESTING = 4


@dataclass(frozen=True)
class Variable:
    name: str
    kind: str
    is_ref: bool = False


@dataclass
class Scope:
    variables: list[Variable]
    nesting: int = 0
    is_leaf: bool = False

    def of(self, kind: str) -> list[Variable]:
        return [variable for variable in self.variables if variable.kind == kind]

    def missing(self, production: str) -> list[str]:
        """The kinds of which the production needs a variable and there is none."""
        needed = dict.fromkeys(VARIABLE_KINDS.findall(production))
        return [kind for kind in needed if not self.of(kind)]

    def seen_by(self, line: str) -> "Scope":
        """A copy for a line and its block, without what a closure must not capture."""
        closure = any(start in line for start in CLOSURES)
        return replace(self, variables=[v for v in self.variables if not (closure and v.is_ref)])


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: tuple[Variable, ...]
    is_recursive: bool
    lazy: str | None  # the kind of a `lazy` parameter
    out: str | None  # the kind of an `out` parameter

    def call(self, depth: str) -> str:
        """A production, generic in its result, that calls the function and reads the result."""
        arguments = [f"#&{p.kind}" if p.is_ref else f"#{p.kind}" for p in self.parameters]
        arguments += [f"#{self.lazy}"] * bool(self.lazy) + ["#o"] * bool(self.out) + [depth] * self.is_recursive
        call = f"TYPE #r:KIND = {self.name}({', '.join(arguments)});\nDIGEST(#r)"
        if self.out is None:
            return call
        return f"{KINDS[self.out].type} #o:own;\n{call}\n{KINDS[self.out].type} #p:{self.out} = #o;"


def definition(name: str, head: str, body: Block) -> Statement:
    return Statement((Clause(Text((head,)), body),), frozenset([name]))


@dataclass
class Generator:
    seed: int
    names: int = 0
    declarations: list[Statement] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.random = random.Random(self.seed)
        self.fuel = self.random.choice(SIZES)
        self.themes = [*self.random.sample(sorted(ALL_THEMES), 4), "control", "memory"]
        self.kinds = [*self.random.sample(sorted(KINDS), 3), "node", "fixed"]

    def program(self) -> Program:
        scope = Scope([Variable("seed", "int")])
        roll = self.random.random()
        body = self.recursion(scope) if roll < 0.15 else self.bulk(scope) if roll < 0.25 else ()
        while self.fuel > 0:
            body += self.statement(scope)
        for variable in scope.variables:
            if self.random.random() < 0.6:
                body += self.expand(self.for_kind(f"DIGEST({variable.name})", variable.kind), scope)
        name = prefix(self.seed) + "main"
        entry = definition(name, f"pragma(inline, false) void {name}(uint seed)", body)
        return Program(self.seed, (*self.declarations, entry))

    def for_kind(self, production: str, name: str) -> str:
        kind = KINDS[name]
        glance = name in GLANCES and self.random.random() < 0.5
        read = f"mix({GLANCES[name]});" if glance else kind.digest
        production = re.sub(r"DIGEST\((.*?)\)", lambda found: read.replace("%s", found[1]), production)
        return production.replace("KIND", name).replace("TYPE", kind.type).replace("KEPT", kind.kept)

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def variable(self, kind: str, scope: Scope) -> str:
        """A variable in scope, more likely a recent one."""
        candidates = scope.of(kind)
        weights = [(rank + 1) ** 2 for rank in range(len(candidates))]
        return self.random.choices(candidates, weights)[0].name

    def expression(self, name: str, scope: Scope, depth: int) -> Text:
        kind = KINDS[name]
        if scope.of(name) and self.random.random() < 0.3 + 0.25 * depth:
            return Text((self.variable(name, scope),), kind.simplest)
        usable = [p for p in kind.productions if not scope.seen_by(p).missing(p)]
        if depth > 2 or not usable:
            return Text((kind.simplest,))
        production = self.random.choice(usable)
        text, _ = self.fill(production, scope.seen_by(production), {}, depth + 1)
        # `new` binds less tightly than the `.member` that may follow.
        parts = ("(", text, ")") if production.startswith(("new", "&")) else (text,)
        return Text(parts, kind.simplest)

    def fill(self, line: str, scope: Scope, names: dict[str, str], depth: int) -> tuple[Text, list[Variable]]:
        """Fill the holes of one line. Also returns the variables that it declares."""
        parts: list[str | Text] = []
        declared = []
        end = 0
        for hole in HOLE.finditer(line):
            parts.append(line[end : hole.start()])
            end = hole.end()
            if hole["how"] == ":":
                names[hole["name"]] = self.fresh("v")
                declared.append(Variable(names[hole["name"]], hole["of"]))
            elif hole["how"] == "=":
                names[hole["name"]] = self.variable(hole["of"], scope)
            if hole["name"]:
                parts.append(names[hole["name"]])
            elif hole["ref"]:
                parts.append(self.variable(hole["kind"], scope))
            elif hole["kind"] == "digit":
                parts.append(f"{self.random.randint(1, 6)}u")
            elif hole["kind"] == "subclass":
                parts.append(self.subclass())
            else:
                parts.append(self.expression(hole["kind"], scope, depth))
        return Text((*parts, line[end:])), declared

    def expand(self, production: str, scope: Scope) -> Block:
        """The statements of a production, after declarations of the variables that it needs."""
        block: Block = ()
        for kind in scope.seen_by(production).missing(production):
            block += self.expand(self.for_kind(DECLARATION, kind), scope)
        return block + self.block(deque(map(str.strip, production.splitlines())), scope, {})

    def block(self, lines: deque[str], scope: Scope, names: dict[str, str]) -> Block:
        """Consume the lines of a production up to the brace that closes the current block."""
        block: list[Statement] = []
        while lines and (line := lines.popleft()) != "}":
            if line.startswith("..."):
                block += self.filler(scope, is_leaf=line == "...leaf")
                continue
            inner = scope.seen_by(line)
            head, declared = self.fill(line.removesuffix(" {"), inner, names, 0)
            visible = [variable for variable in declared if variable.kind != "own"]
            body = None
            if line.endswith("{"):
                inner.variables += visible
                body = self.block(lines, inner, names)
            else:
                scope.variables += visible
            statement = Statement((Clause(head, body),), frozenset(v.name for v in declared))
            if line.startswith(("else", "catch", "finally")):
                first = block.pop()
                clauses = first.clauses + statement.clauses
                statement = Statement(clauses, first.declares | statement.declares)
            block.append(statement)
        return tuple(block)

    def filler(self, scope: Scope, *, is_leaf: bool = False) -> Block:
        inner = Scope(scope.variables, scope.nesting + 1, scope.is_leaf or is_leaf)
        block: Block = ()
        for _ in range(self.random.choice((0, 1, 1, 2))):
            if self.fuel > 0 and inner.nesting < MAX_NESTING:
                block += self.statement(inner)
        return block

    def statement(self, scope: Scope) -> Block:
        self.fuel -= 1
        roll = self.random.random()
        if roll < 0.17 and not scope.is_leaf:
            reuse = self.functions and self.random.random() < 0.3
            callee = self.random.choice(self.functions) if reuse else self.function(scope.nesting)
            return self.expand(self.for_kind(callee.call("#int % 3"), callee.result), scope)
        if roll < 0.37:
            kinds = self.kinds + [variable.kind for variable in scope.variables[-4:]]
            choices = [self.for_kind(p, self.random.choice(kinds)) for p in GENERIC]
        else:
            choices = list(ALL_THEMES[self.random.choice(self.themes)])
        if scope.is_leaf:
            choices = [p for p in choices if not re.search(NOT_LEAF, p)] or ["mix(#int);"]
        return self.expand(self.random.choice(choices), scope)

    def function(self, nesting: int) -> Function:
        """Define a function. Its random body borrows, keeps, stores or returns its arguments."""
        kinds = ["int", *self.random.choices(self.kinds, k=self.random.randint(0, 2))]
        kinds += ["growing"] * ("append" in self.themes) + ["fun"] * ("closures" in self.themes)
        parameters = [Variable(self.fresh("v"), kind, kind != "int" and self.random.random() < 0.3) for kind in kinds]
        function = Function(
            self.fresh(prefix(self.seed) + "f"),
            self.random.choice(["int", *self.kinds]),
            tuple(parameters),
            is_recursive=self.random.random() < 0.2,
            lazy=self.sometimes_a_kind(),
            out=self.sometimes_a_kind(),
        )
        scope = Scope(list(parameters), nesting)
        listed = [f"{'ref ' * p.is_ref}{KINDS[p.kind].type} {p.name}" for p in parameters]
        body: Block = ()
        if function.lazy:
            listed.append(f"lazy {KINDS[function.lazy].type} later")
            body += self.expand(self.for_kind("TYPE #a:KIND = later;\nif (#int % 2) #a = later;", function.lazy), scope)
        body += self.filler(scope)
        if function.is_recursive:
            call = self.for_kind(function.call("depth - 1"), function.result)
            body += self.expand(f"if (depth) {{\n{call}\n}}", scope)
        used = self.random.choice(parameters)
        body += self.expand(self.for_kind(f"DIGEST({used.name})", used.kind), scope)
        if function.out:
            listed.append(f"out {KINDS[function.out].type} result")
            body += self.expand(f"result = #{function.out};", scope)
        body += self.expand(f"return #{function.result};", scope)

        listed += ["uint depth"] * function.is_recursive
        head = f"{self.random.choice(ATTRIBUTES)}{KINDS[function.result].type} {function.name}"
        head += f"{self.random.choice(('', '()'))}({', '.join(listed)})"
        self.declarations.append(definition(function.name, head, body))
        self.functions.append(function)
        return function

    def sometimes_a_kind(self) -> str | None:
        """No closure: one that is made inside a `lazy` argument would point into the caller's frame."""
        kind = self.random.choice(self.kinds)
        return kind if kind != "fun" and self.random.random() < 0.2 else None

    def bulk(self, scope: Scope) -> Block:
        """Define and call a function that moves much data through little memory."""
        name = self.fresh(prefix(self.seed) + "f")
        inner = Scope([Variable("seed", "int")])
        body = self.filler(inner) + self.expand(self.random.choice(BULK), inner)
        self.declarations.append(definition(name, f"pragma(inline, false) void {name}(uint seed)", body))
        return self.expand(f"{name}(#int);", scope)

    def recursion(self, scope: Scope) -> Block:
        """Define and call a cycle of functions, whose stack use for each level is measured."""
        names = [self.fresh(prefix(self.seed) + "f") for _ in range(self.random.choice((1, 1, 2, 2, 3)))]
        kinds = ["int", *self.random.choices(self.kinds, k=self.random.randint(0, 1))]
        is_tail = self.random.random() < 0.3

        def call(forms: tuple[str, ...], callee: str, depth: str) -> str:
            arguments = ", ".join([*(f"#{kind}" for kind in kinds), depth])
            return self.random.choice(forms).replace("NEXT", callee).replace("ARGUMENTS", arguments)

        for name, callee in zip(names, [*names[1:], names[0]], strict=True):
            parameters = [Variable(self.fresh("v"), kind) for kind in kinds]
            inner = Scope(list(parameters), nesting=1)
            body = self.statement(inner) + self.filler(inner)
            body += self.expand(call(TAIL_CALLS if is_tail else INNER_CALLS, callee, "depth - 1"), inner)
            if not is_tail:
                kind = self.random.choice(inner.variables).kind
                body += self.expand(self.for_kind("...\nDIGEST(#&KIND)\nreturn #int;", kind), inner)
            listed = ", ".join(f"{KINDS[p.kind].type} {p.name}" for p in parameters)
            head = f"{self.random.choice(ATTRIBUTES)}uint {name}({listed}, uint depth)"
            self.declarations.append(definition(name, head, body))
        return self.expand(call(DESCENTS, names[0], "recursionDepth"), scope)

    def subclass(self) -> str:
        name = self.fresh(prefix(self.seed) + "C")
        scope = Scope([Variable("side", "int"), Variable("node", "node")], 1, is_leaf=True)
        members = self.expand(
            "this(uint side) { super(side); }\noverride uint visit(Node node) {\n...\nreturn #int;\n}",
            scope,
        )
        base = self.random.choice(("Shape", "Square"))
        self.declarations.append(definition(name, f"class {name} : {base}", members))
        return name


def generate(seed: int) -> Program:
    return Generator(seed).program()
