"""Make a failing pack smaller while it still fails.

A candidate need not be a valid program: the caller's test rejects one that the oracle cannot
compile and run. No step adds an alias or an address, so what remains is still fully specified.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from .tree import Block, Clause, Program, Statement, Text

T = TypeVar("T")
Pack = tuple[Program, ...]
GENERATED_NAME = re.compile(r"\b(?:v|p\d+_[fC])\d+\b")


def swap(items: tuple[T, ...], index: int, *new: T) -> tuple[T, ...]:
    return (*items[:index], *new, *items[index + 1 :])


def deletions(items: tuple[T, ...]) -> Iterator[tuple[T, ...]]:
    """The items without each half, then without each quarter, down to single items."""
    size = max(len(items) // 2, 1)
    while size:
        for start in reversed(range(0, len(items), size)):
            yield items[:start] + items[start + size :]
        size //= 2


def prune(block: Block, known: frozenset[str]) -> Block:
    """Drop the statements that use a name whose declaration is gone."""
    kept = []
    for statement in block:
        inside = known | statement.declares
        heads = " ".join(str(clause.head) for clause in statement.clauses)
        # Parameters are declared by the head of their function.
        if heads.startswith("pragma") or any("_f" in name for name in statement.declares):
            inside |= frozenset(GENERATED_NAME.findall(heads))
        if inside.issuperset(GENERATED_NAME.findall(heads)):
            clauses = tuple(
                clause if clause.body is None else replace(clause, body=prune(clause.body, inside))
                for clause in statement.clauses
            )
            kept.append(replace(statement, clauses=clauses))
            known |= statement.declares
    return tuple(kept)


def simpler_texts(text: Text) -> Iterator[Text]:
    if text.simplest is not None:
        yield Text((text.simplest,))
    for index, part in enumerate(text.parts):
        if isinstance(part, Text):
            for simpler in simpler_texts(part):
                yield replace(text, parts=swap(text.parts, index, simpler))


def simpler_clauses(clause: Clause) -> Iterator[Clause]:
    if clause.body:
        for body in simpler_blocks(clause.body):
            yield replace(clause, body=body)
    for head in simpler_texts(clause.head):
        yield replace(clause, head=head)


def simpler_statements(statement: Statement) -> Iterator[Statement]:
    for index, clause in enumerate(statement.clauses):
        for simpler in simpler_clauses(clause):
            yield replace(statement, clauses=swap(statement.clauses, index, simpler))


def simpler_blocks(block: Block) -> Iterator[Block]:
    yield from deletions(block)
    for index, statement in enumerate(block):
        for clause in statement.clauses:
            if clause.body:
                yield swap(block, index, *clause.body)
        for simpler in simpler_statements(statement):
            yield swap(block, index, simpler)


def simpler_declarations(declarations: Block) -> Iterator[Block]:
    for callees in deletions(declarations[:-1]):
        yield (*callees, declarations[-1])
    for index in reversed(range(len(declarations))):
        for simpler in simpler_statements(declarations[index]):
            yield swap(declarations, index, simpler)


def simpler_packs(pack: Pack) -> Iterator[Pack]:
    if len(pack) > 1:
        yield from deletions(pack)
    for index, program in enumerate(pack):
        for declarations in simpler_declarations(program.declarations):
            # Functions may call those that follow them.
            known = frozenset(name for declaration in declarations for name in declaration.declares)
            yield swap(pack, index, replace(program, declarations=prune(declarations, known)))


def shrink(programs: Sequence[Program], fails: Callable[[Pack], bool], attempts: int) -> Pack:
    """Call `fails` at most `attempts` times, and stop earlier if no single step helps."""
    pack = tuple(programs)
    tried = {pack}
    position = 0
    while len(tried) <= attempts:
        # Going on from the last success saves retrying the steps that have just failed.
        candidates = enumerate(islice(simpler_packs(pack), position, None), position)
        for index, candidate in candidates:
            if candidate in tried or len(tried) > attempts:
                continue
            tried.add(candidate)
            if fails(candidate):
                pack, position = candidate, index if len(candidate) == len(pack) else 0
                break
        else:
            if position == 0:
                break
            position = 0
    return pack
