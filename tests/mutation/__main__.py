"""Break one soundness rule of the plugin at a time, and check that the rule's test then fails."""

import argparse
import sys
from pathlib import Path

from support.toolchain import ROOT

from . import scratch
from .catalog import Mutation, MutationError, load


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/mutate", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="the mutations to try (default: all)")
    add("--list", type=Path, default=ROOT / "tests/mutation/mutations.toml", metavar="FILE", help="the mutations")
    add("--check", action="store_true", help="build nothing: only check that each text and each test is there")
    return parser.parse_args()


def select(path: Path, names: list[str]) -> list[Mutation]:
    known = load(path)
    if unknown := [name for name in names if name not in known]:
        raise MutationError(f"{path} has no mutation named {', '.join(unknown)}")
    chosen = [known[name] for name in names or known]
    if problems := [problem for mutation in chosen for problem in mutation.problems(ROOT)]:
        raise MutationError("\n".join(problems))
    return chosen


def is_killed(mutation: Mutation) -> bool:
    try:
        with scratch.applied(mutation):
            scratch.build()
            killed = bool(scratch.failures([mutation.test]))
    except MutationError as error:
        print(f"ERROR     {mutation.name}: {error}", flush=True)
        return False
    if killed:
        print(f"killed    {mutation.name}, by {mutation.test}", flush=True)
    else:
        print(f"SURVIVED  {mutation.name}: {mutation.test} passes without this rule: {mutation.rule}", flush=True)
    return killed


def count_killed(mutations: list[Mutation]) -> int:
    with scratch.fresh_copy():
        scratch.build()
        if failed := scratch.failures(sorted({mutation.test for mutation in mutations})):
            raise MutationError("\n".join([*failed.values(), f"these fail with no mutation: {', '.join(failed)}"]))
        return sum(map(is_killed, mutations))


def main() -> int:
    arguments = parse_arguments()
    try:
        mutations = select(arguments.list, arguments.names)
        if arguments.check:
            print(f"{len(mutations)} mutations apply")
            return 0
        killed = count_killed(mutations)
    except MutationError as error:
        print(error, file=sys.stderr)
        return 1
    print(f"{killed} of {len(mutations)} mutants killed")
    return int(killed < len(mutations))


sys.exit(main())
