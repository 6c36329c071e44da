"""Times commands."""

import hashlib
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median, median_low

Command = Sequence[str | Path]
TIME_LIMIT = 300
TIMED_OUT = 124


class BenchError(Exception):
    """One benchmark gave no result. The others still run."""


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_kib: int
    # A digest of what the command printed and of the files that it left in its working folder.
    output: bytes
    messages: str

    @property
    def gc_bytes(self) -> int:
        """What the probe that is linked into a benchmark reported."""
        return int(re.findall(r"GC bytes: (\d+)", self.messages)[0])


def run(command: Command) -> Sample:
    """Runs a command in an empty folder."""
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile("r") as peak:
        # GNU time gives the peak, because a child of this process starts with Python's.
        wrapper = ["timeout", str(TIME_LIMIT), "time", "--format=%M", f"--output={peak.name}"]
        start = time.perf_counter()
        result = subprocess.run([*wrapper, *words], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
        seconds = time.perf_counter() - start
        messages = result.stderr.decode(errors="replace")
        if result.returncode:
            cause = f"ran over {TIME_LIMIT} s" if result.returncode == TIMED_OUT else f"status {result.returncode}"
            raise BenchError(f"{cause}: {shlex.join(words)}\n{messages[-2000:]}")
        digest = hashlib.sha256(result.stdout)
        for path in sorted(Path(folder).rglob("*")):
            if path.is_file():
                digest.update(bytes(path.relative_to(folder)) + path.read_bytes())
        return Sample(seconds, int(peak.read()), digest.digest(), messages)


def middle(samples: Sequence[Sample]) -> Sample:
    seconds, peak_kib = median(it.seconds for it in samples), median_low(it.peak_kib for it in samples)
    return replace(samples[0], seconds=seconds, peak_kib=peak_kib)


def medians(commands: Sequence[Command], rounds: int, same_output: bool = False) -> list[Sample]:
    """The median time and memory of each command. They take turns, so that a busy spell slows them all."""
    samples = [[run(command) for command in commands] for _ in range(rounds)]
    if same_output and len({sample.output for turn in samples for sample in turn}) != 1:
        raise BenchError("the outputs differ")
    return [middle(column) for column in zip(*samples, strict=True)]


@dataclass(frozen=True)
class Effort:
    # How often to repeat a program, and how often a build.
    rounds: int
    builds: int


Row = dict[str, float]
Benchmark = Callable[[Effort], Row]
