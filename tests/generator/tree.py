"""The syntax of a generated program: just enough structure to print it and to shrink it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

PRELUDE = Path(__file__).parent / "Inputs/prelude.d"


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


def sources(pack: Sequence[Program]) -> dict[str, str]:
    """The files of one executable. Callees get their own module, for LTO to cross."""
    callees = ["module callees;", "import prelude;"]
    entries = ["module entries;", "import callees, prelude;"]
    for program in pack:
        callees += lines(program.declarations[:-1])
        entries += lines(program.declarations[-1:])
    runs = [f"    run({program.seed}, &{prefix(program.seed)}main);" for program in pack]
    entries += ["void main() {", *runs, "}"]
    return {
        "entries.d": "\n".join(entries) + "\n",
        "callees.d": "\n".join(callees) + "\n",
        "prelude.d": PRELUDE.read_text(),
    }


def write(pack: Sequence[Program], directory: Path) -> list[str]:
    """Write the pack's files and return their names."""
    directory.mkdir(parents=True, exist_ok=True)
    files = sources(pack)
    for name, text in files.items():
        (directory / name).write_text(text)
    return list(files)
