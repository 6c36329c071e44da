"""The syntax of a generated program: just enough structure to print it and to shrink it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

INPUTS = Path(__file__).parent / "Inputs"
PRELUDE = INPUTS / "prelude.d"
# The code of a table is slow to compile, so a pack reads only those that it names.
TABLES = ("keptTable", "keptWords", "keptKeyed", "keptLinks")


@dataclass(frozen=True)
class Text:
    """Source text. An expression has `simplest`, a value of its type that may stand in for it."""

    parts: tuple["str | Text", ...]
    simplest: str | None = None

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


@dataclass(frozen=True)
class Clause:
    """A line, and the braced block that follows it if there is one."""

    head: Text
    body: "Block | None" = None


@dataclass(frozen=True)
class Statement:
    """A statement or declaration. `if` with `else`, or `try` with `catch`, has two clauses."""

    clauses: tuple[Clause, ...]
    declares: frozenset[str] = frozenset()


Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Program:
    """Top-level declarations, all named `pSEED_...`. The last one is the entry function."""

    seed: int
    declarations: Block


def prefix(seed: int) -> str:
    return f"p{seed}_"


def lines(block: Iterable[Statement], indent: str = "") -> Iterator[str]:
    for statement in block:
        for clause in statement.clauses:
            if clause.body is None:
                yield f"{indent}{clause.head}"
            else:
                yield f"{indent}{clause.head} {{"
                yield from lines(clause.body, indent + "    ")
                yield indent + "}"


def is_beside_entry(declaration: Statement) -> bool:
    """True of a third of the callees. It depends on the name, so that shrinking moves nothing."""
    return any(name.endswith(("main", "3", "6", "9")) for name in declaration.declares)


def sources(pack: Sequence[Program]) -> dict[str, str]:
    """The files of one executable, which runs the program whose seed is its argument."""
    callees = ["module callees;", "import entries, prelude;"]
    entries = ["module entries;", "import callees, prelude;", "import core.runtime, core.stdc.stdlib;"]
    for program in pack:
        for declaration in program.declarations:
            (entries if is_beside_entry(declaration) else callees).extend(lines([declaration]))
    text = "\n".join(callees + entries)
    entries += [
        f"void digestTables() {{ {' '.join(f'digest({table});' for table in TABLES if table in text)} }}",
        "void main() {",
        "    switch (atol(Runtime.cArgs.argv[1])) {",
        *(f"    case {it.seed}: return run(&{prefix(it.seed)}main, &digestTables);" for it in pack),
        "    default: assert(0);",
        "    }",
        "}",
    ]
    return {
        "entries.d": "\n".join(entries) + "\n",
        "callees.d": "\n".join(callees) + "\n",
        **{path.name: path.read_text() for path in sorted(INPUTS.glob("*.d"))},
    }


def write(pack: Sequence[Program], directory: Path) -> list[str]:
    """Write the pack's files and return their names."""
    directory.mkdir(parents=True, exist_ok=True)
    files = sources(pack)
    for name, text in files.items():
        (directory / name).write_text(text)
    return list(files)
