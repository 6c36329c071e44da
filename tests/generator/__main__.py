"""Compare random D programs without and with the plugin, and count the rewrites made in them."""

import argparse
import os
import shlex
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from support.toolchain import LDC, PLUGIN, ROOT

from .campaign import Campaign, Failure
from .generate import generate
from .judge import LIMITS, MEBIBYTE
from .toolchain import STRONG, WEAK, Config, with_command, with_plugin, without_plugin

CONFIGS = {config.name: config for config in STRONG + WEAK}
ROTATION = STRONG + WEAK + STRONG
MINIMUM_SHARE = 0.005
REWRITES = (
    "fixed", "sized", "arena", "alternate", "returned", "rare-escape", "append-buffer",
    "early-free", "devirtualize", "specialize", "unused", "null-test", "attributes",
    "slice-copy", "append-loop", "append-run", "append-reserve", "append-concat", "zeroing",
    "lookup", "literal-table", "cast", "appender", "appender-buffer", "local-table", "hash-once",
    "string-switch", "first-byte", "short-equal", "short-copy", "put-ascii", "decode-loop", "callee-buffer",
)  # fmt: skip


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    add = parser.add_argument
    add("--seed", type=positive, required=True, help="the programs have seeds SEED, SEED+1, ...")
    add("--count", type=positive, required=True, help="how many programs")
    add("--jobs", type=positive, default=os.cpu_count(), help="packs built at once")
    add("--pack", type=positive, default=250, help="programs in one executable (%(default)s)")
    add("--every-config", action="store_true", help="build each pack in all configurations")
    add("--config", action="append", choices=CONFIGS, help="use only this one; repeatable")
    add("--attempts", type=int, default=150, help="candidates tried in shrinking (%(default)s)")
    add("--max-failures", type=positive, default=10, help="stop after so many (%(default)s)")
    add("--out", type=Path, default=ROOT / "target/fuzz", help="where failures and the oracle's results are saved")
    add("--flags", type=shlex.split, default=[], help="more flags for every build, as --flags=-mcpu=native")
    add("--subject-flags", type=shlex.split, default=[], help="more flags for all builds but the oracle's")
    add("--run-flags", type=shlex.split, default=[], help="for the programs of those builds, as --DRT-gcopt=...")
    add("--command", action="store_true", help="build with `drtopt ldc2`, and so with all that it sets up")
    add("--heap-slack", type=positive, metavar="MIB", help="for a collector that lets the heap grow further")
    add("--no-plugin", action="store_true", help="test the generator: compare the oracle with -O0")
    arguments = parser.parse_args()
    if not shutil.which(LDC.program):
        parser.error(f"{LDC.program} is not on PATH: run scripts/setup")
    if not (arguments.no_plugin or PLUGIN.exists()):
        parser.error(f"{PLUGIN} does not exist: run scripts/build")
    return arguments


def configs_of(index: int, arguments: argparse.Namespace) -> list[Config]:
    if arguments.every_config or arguments.config:
        return [CONFIGS[name] for name in arguments.config or CONFIGS]
    return [ROTATION[index % len(ROTATION)]]


def report_shares(fired: Counter[str], programs: int) -> bool:
    """Print the share of programs in which each rewrite fired. True if all are high enough."""
    rare = [rewrite for rewrite in REWRITES if fired[rewrite] < MINIMUM_SHARE * programs]
    for rewrite in REWRITES:
        print(f"{rewrite:16}{fired[rewrite] / programs:7.1%}")
    if rare:
        print(f"FAIL: fired in under {MINIMUM_SHARE:.1%} of programs: {', '.join(rare)}")
    return not rare


def campaign_of(arguments: argparse.Namespace) -> Campaign:
    subject = (with_command if arguments.command else with_plugin)(arguments.flags + arguments.subject_flags)
    subject = replace(subject, run_flags=tuple(arguments.run_flags))
    limits = dict(LIMITS)
    if arguments.heap_slack:
        limits["heap"] = replace(limits["heap"], slack=arguments.heap_slack * MEBIBYTE)
    return Campaign(subject, without_plugin(arguments.flags), arguments.out / "oracle", limits)


def save_one_of_each_fault(campaign: Campaign, failures: list[Failure], arguments: argparse.Namespace) -> None:
    for failure in {failure.fault: failure for failure in reversed(failures)}.values():
        directory = arguments.out / f"{failure.seed}-{failure.config.name}"
        campaign.save(campaign.reduce(failure, arguments.attempts), failure, directory)
        print(f"saved the {failure.fault} fault in {directory}", flush=True)


def main() -> int:
    arguments = parse_arguments()
    campaign = campaign_of(arguments)
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    batches = [seeds[start:][: arguments.pack] for start in range(0, len(seeds), arguments.pack)]
    failures: list[Failure] = []
    rewrites: set[tuple[str, int]] = set()

    def test(index: int) -> int:
        if len(failures) >= arguments.max_failures:
            return 0
        pack = tuple(map(generate, batches[index]))
        for config in configs_of(index, arguments):
            if arguments.no_plugin:
                found = campaign.check_generator(pack, config)
            else:
                found, made = campaign.check(pack, config)
                rewrites.update(made)
            failures.extend(found)
            verdict = f"seeds {pack[0].seed} to {pack[-1].seed}: {f'{len(found)} failed' if found else 'ok'}"
            print("".join(f"FAIL: {failure}\n" for failure in found) + f"{verdict} in {config.name}", flush=True)
        return len(pack)

    with ThreadPoolExecutor(arguments.jobs) as pool:
        programs = sum(pool.map(test, range(len(batches))))
    if arguments.attempts:
        save_one_of_each_fault(campaign, failures, arguments)
    covered = arguments.no_plugin or report_shares(Counter(rewrite for rewrite, _ in rewrites), programs)
    for fault, count in Counter(failure.fault for failure in failures).most_common():
        print(f"{count} {fault} faults")
    print(f"{programs} programs, {len(failures)} failures")
    return 0 if covered and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
