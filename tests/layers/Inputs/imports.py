"""Prints each import that breaks the layers of docs/architecture.md, and fails if there is one: `imports.py ROOT`."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

# For each crate and module, its parts. One imports only those of earlier groups.
LAYERS: dict[Module, list[str]] = {
    ("passes",): ["limits", "ir", "runtime", "analysis", "edit", "transform", "lower", "driver"],
    ("cli", "report"): ["model", "read", "analysis", "show"],
}


def module_of(path: Path) -> Module:
    crate, _, *rest = path.with_suffix("").parts
    return (crate, *(name for name in rest if name not in ("mod", "lib", "main")))


def imports(module: Module, text: str) -> Iterator[Module]:
    for start, rest, members in re.findall(r"\b(crate::|(?:super::)+)((?:\w+::)*)(\w+|\{[^;]*\})", text):
        base = module[:1] if start == "crate::" else module[: -start.count("super")]
        for member in re.findall(r"\w+(?:::\w+)*", members):
            yield (*base, *(rest + member).split("::"))


def rank(module: Module, parent: Module) -> int | None:
    layer = module[len(parent)] if module[: len(parent)] == parent and module != parent else None
    return LAYERS[parent].index(layer) if layer in LAYERS[parent] else None


def is_forbidden(root: Path, module: Module, target: Module) -> bool:
    for parent in LAYERS:
        own, other = rank(module, parent), rank(target, parent)
        if own is not None and other is not None and other > own:
            return True
    # A transform is a file or a folder in a family's folder.
    is_transform = target[:2] == ("passes", "transform") and (root / "passes/src/transform" / target[2]).is_dir()
    return is_transform and module[1:2] in (("transform",), ("lower",)) and module[:4] != target[:4]


def main() -> None:
    root = Path(sys.argv[1])
    faults = [
        f"{path.relative_to(root)} imports {'::'.join(target[1:])}"
        for crate in ("passes", "cli")
        for path in sorted((root / crate / "src").rglob("*.rs"))
        for module in [module_of(path.relative_to(root))]
        for target in imports(module, path.read_text().partition("#[cfg(test)]")[0])
        if len(target) > 2 and is_forbidden(root, module, target)
    ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
