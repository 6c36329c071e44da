"""The list of mutations, and how one changes its file."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path


class MutationError(Exception):
    """A mutation cannot be judged."""


@dataclass(frozen=True)
class Mutation:
    name: str
    rule: str
    file: str
    find: str
    replace: str
    test: str

    def source(self, root: Path) -> Path:
        return root / "passes/src" / self.file

    def mutated_text(self, root: Path) -> str:
        text = self.source(root).read_text()
        pattern = r"\s*".join(map(re.escape, "".join(self.find.split())))
        mutated, count = re.subn(pattern, lambda _: self.replace, text)
        if count != 1:
            raise MutationError(f"{self.name}: its text is in {self.file} {count} times, not once: {self.find}")
        return mutated

    def problems(self, root: Path) -> list[str]:
        missing = [path for path in (self.source(root), root / "tests" / self.test) if not path.is_file()]
        if missing:
            return [f"{self.name}: there is no file {path.relative_to(root)}" for path in missing]
        try:
            self.mutated_text(root)
        except MutationError as error:
            return [str(error)]
        return []


def load(path: Path) -> dict[str, Mutation]:
    try:
        return {name: Mutation(name, **fields) for name, fields in tomllib.loads(path.read_text()).items()}
    except (OSError, tomllib.TOMLDecodeError, TypeError) as error:
        raise MutationError(f"{path}: {error}") from error
