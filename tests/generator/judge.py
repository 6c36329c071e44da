"""What a program printed, and whether that is as good as what the oracle's build printed."""

import re
from dataclasses import dataclass

Reading = dict[str, int]
MEBIBYTE = 1 << 20


def parse(output: str) -> Reading | None:
    line = re.match(r"checksum=.*", output)
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", line[0])} if line else None


@dataclass(frozen=True)
class Limit:
    """A gauge may read at most `factor` times the oracle's, plus `slack`, or else `floor`."""

    factor: float
    slack: int = 0
    floor: int = 0

    def allows(self, got: int, expected: int) -> bool:
        return got <= max(expected * self.factor + self.slack, self.floor)


# Capacities may differ twofold, and a stale word may hold a few of the largest ordinary blocks, of 80 KB.
# The programs of workloads.py waste several times the slack when something is wrong.
LIMITS = {
    "finalized": Limit(1),
    # A frame for every other level would take 192 bytes. Less is a difference at the ends, which does not grow.
    "stack": Limit(1 / 0.9, floor=64),
    "live": Limit(2, MEBIBYTE // 2),
    "allocated": Limit(2, MEBIBYTE),
    "heap": Limit(2, 2 * MEBIBYTE),
}


def first_fault(expected: Reading, got: Reading, limits: dict[str, Limit]) -> str | None:
    if got["checksum"] != expected["checksum"]:
        return "checksum"
    return next((name for name, it in limits.items() if not it.allows(got[name], expected[name])), None)
