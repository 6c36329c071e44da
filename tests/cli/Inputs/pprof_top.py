"""Reads a pprof profile with no library of ours, and prints its sample types, then each line's cumulative values."""

import gzip
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def varints(data: Iterator[int]) -> Iterator[int]:
    value = shift = 0
    for byte in data:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            yield value
            value = shift = 0


def fields(message: bytes) -> dict[int, list[Any]]:
    found: dict[int, list[Any]] = defaultdict(list)
    data = iter(message)
    numbers = varints(data)
    for key in numbers:
        value = next(numbers)
        found[key >> 3].append(bytes(next(data) for _ in range(value)) if key & 7 == 2 else value)
    return found


profile = fields(gzip.decompress(Path(sys.argv[1]).read_bytes()))
strings = [text.decode() for text in profile[6]]
print(*(f"{strings[kind[1][0]]}/{strings[kind[2][0]]}" for kind in map(fields, profile[1])))
files = {function[1][0]: strings[sum(function[4])] for function in map(fields, profile[5])}
lines = {location[1][0]: fields(location[4][0]) for location in map(fields, profile[4])}
totals: dict[str, list[int]] = defaultdict(lambda: [0, 0])
for sample in map(fields, profile[2]):
    for place in {f"{files[lines[at][1][0]]}:{sum(lines[at][2])}" for at in varints(iter(sample[1][0]))}:
        totals[place] = [total + value for total, value in zip(totals[place], varints(iter(sample[2][0])), strict=True)]
for place, values in totals.items():
    print(place, *values)
