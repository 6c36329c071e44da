"""Compare random D programs at -O0 and with the plugin, and count the rewrites made in them."""

import argparse
import os
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.toolchain import LDC, PLUGIN, ROOT

from .campaign import Failure, check, reduce, save
from .generate import generate
from .toolchain import STRONG, WEAK, Config, Toolchain

CONFIGS = {config.name: config for config in STRONG + WEAK}
MINIMUM_SHARE = 0.05
REWRITES = (
    "fixed", "sized", "arena", "alternate", "returned", "rare-escape", "append-buffer",
    "early-free", "devirtualize", "specialize", "unused", "null-test", "attributes",
    "slice-copy", "append-loop", "append-run", "append-reserve", "append-concat", "zeroing",
    "lookup", "literal-table", "cast", "appender", "appender-buffer",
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
    add("--pack", type=positive, default=100, help="programs in one executable (%(default)s)")
    add("--every-config", action="store_true", help="build each pack in all configurations")
    add("--config", action="append", choices=CONFIGS, help="use only this one; repeatable")
    add("--attempts", type=int, default=150, help="builds spent on shrinking (%(default)s)")
    add("--max-failures", type=positive, default=3, help="stop after so many (%(default)s)")
    add("--out", type=Path, default=ROOT / "target/fuzz", help="where failures are saved")
    add("--no-plugin", action="store_true", help="test the generator, with LLVM's passes alone")
    arguments = parser.parse_args()
    if not shutil.which(LDC.program):
        parser.error(f"{LDC.program} is not on PATH: run scripts/setup")
    if not (arguments.no_plugin or PLUGIN.exists()):
        parser.error(f"{PLUGIN} does not exist: run scripts/build")
    return arguments


def configs_of(index: int, arguments: argparse.Namespace) -> list[Config]:
    """By default each pack gets one strong configuration and one weak one, in rotation."""
    if arguments.every_config or arguments.config:
        return [CONFIGS[name] for name in arguments.config or CONFIGS]
    return [STRONG[index % len(STRONG)], WEAK[index % len(WEAK)]]


def report_shares(fired: Counter[str], programs: int) -> bool:
    """Print the share of programs in which each rewrite fired. True if all are high enough."""
    rare = [rewrite for rewrite in REWRITES if fired[rewrite] < MINIMUM_SHARE * programs]
    for rewrite in REWRITES:
        print(f"{rewrite:16}{fired[rewrite] / programs:7.1%}")
    if rare:
        print(f"FAIL: fired in under {MINIMUM_SHARE:.0%} of programs: {', '.join(rare)}")
    return not rare


def main() -> int:
    arguments = parse_arguments()
    plugin = None if arguments.no_plugin else PLUGIN.absolute()
    toolchain = Toolchain(plugin)
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    batches = [seeds[start:][: arguments.pack] for start in range(0, len(seeds), arguments.pack)]
    failures: list[Failure] = []

    def test(index: int) -> tuple[int, set[tuple[str, int]]]:
        if len(failures) >= arguments.max_failures:
            return 0, set()
        pack = tuple(map(generate, batches[index]))
        configs = configs_of(index, arguments)
        failure, rewrites = check(toolchain, pack, configs)
        title = f"seeds {pack[0].seed} to {pack[-1].seed}"
        if failure is None:
            print(f"{title}: ok in {', '.join(config.name for config in configs)}", flush=True)
            return len(pack), rewrites
        failures.append(failure)
        print(f"FAIL: {title}: {failure.fault} fault in {failure.config.name}", flush=True)
        reduced = reduce(toolchain, failure, arguments.attempts)
        directory = arguments.out / f"{reduced[0].seed}-{failure.config.name}"
        save(toolchain, reduced, failure.config, directory)
        print(f"saved {len(reduced)} of its programs in {directory}", flush=True)
        return len(pack), rewrites

    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(test, range(len(batches))))
    programs = sum(count for count, _ in results)
    fired = Counter(rewrite for _, rewrites in results for rewrite, _ in rewrites)
    covered = plugin is None or report_shares(fired, programs)
    print(f"{programs} programs, {len(failures)} failures")
    return 0 if covered and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
