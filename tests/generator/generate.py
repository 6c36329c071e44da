"""Expand the grammar into the program of a seed."""

import random
import re
from collections import deque
from dataclasses import dataclass, field, replace

from .grammar import CLOSURES, DECLARATION, GENERIC, GLANCES, KINDS, NOT_LEAF, THEMES
from .tree import Block, Clause, Program, Statement, Text, prefix

HOLE = re.compile(r"#(?:(?P<name>[a-z])\b(?:(?P<how>[:=])(?P<of>\w+))?|(?P<ref>&?)(?P<kind>\w+))")
VARIABLE_KINDS = re.compile(r"#(?:&|[a-z]=)(\w+)")
ATTRIBUTES = ("pragma(inline, false) ", "pragma(inline, false) ", "")
PRODUCTIONS_PER_PROGRAM = 20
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

    def call(self, depth: str) -> str:
        """A production, generic in its result, that calls the function and reads the result."""
        arguments = [f"#&{p.kind}" if p.is_ref else f"#{p.kind}" for p in self.parameters]
        arguments += [depth] * self.is_recursive
        call = f"{self.name}({', '.join(arguments)})"
        return f"TYPE #r:KIND = {call};\nDIGEST(#r)"


def definition(name: str, head: str, body: Block) -> Statement:
    return Statement((Clause(Text((head,)), body),), frozenset([name]))


@dataclass
class Generator:
    seed: int
    fuel: int = PRODUCTIONS_PER_PROGRAM
    names: int = 0
    declarations: list[Statement] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.random = random.Random(self.seed)
        self.themes = [*self.random.sample(sorted(THEMES), 5), "control", "memory"]
        self.kinds = [*self.random.sample(sorted(KINDS), 3), "node", "fixed"]

    def program(self) -> Program:
        scope = Scope([Variable("seed", "int")])
        body: Block = ()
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
            choices = list(THEMES[self.random.choice(self.themes)])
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
        )
        scope = Scope(list(parameters), nesting)
        body = self.filler(scope)
        if function.is_recursive:
            call = self.for_kind(function.call("depth - 1"), function.result)
            body += self.expand(f"if (depth) {{\n{call}\n}}", scope)
        used = self.random.choice(parameters)
        body += self.expand(self.for_kind(f"DIGEST({used.name})", used.kind), scope)
        body += self.expand(f"return #{function.result};", scope)

        listed = [f"{'ref ' * p.is_ref}{KINDS[p.kind].type} {p.name}" for p in parameters]
        listed += ["uint depth"] * function.is_recursive
        head = f"{self.random.choice(ATTRIBUTES)}{KINDS[function.result].type} {function.name}"
        head += f"{self.random.choice(('', '()'))}({', '.join(listed)})"
        self.declarations.append(definition(function.name, head, body))
        self.functions.append(function)
        return function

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
