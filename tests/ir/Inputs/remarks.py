"""Prints a file of LLVM remarks for FileCheck: `remarks.py FILE.yaml SOURCE`.

Each of the plugin's remarks becomes `=> FUNCTION[:LINE] NAME: MESSAGE`, in the order of the source,
so that a check can stand beside the code that it is about.
"""

import re
import sys
from pathlib import Path


def field(remark: str, key: str) -> str:
    found = re.search(rf"\b{key}: +'?([^\s,']+)", remark)
    return found[1] if found else ""


def main() -> None:
    remarks, source = (Path(name).read_text() for name in sys.argv[1:])
    rows = []
    for remark in remarks.split("--- !"):
        head, _, arguments = remark.partition("\nArgs:")
        if field(head, "Pass") not in ("dgc2stack", "simplify-drtcalls"):
            continue
        function, line = field(head, "Function"), field(head, "Line")
        parts = re.findall(r"(?m)^  - \w+: +('?)(.*)\1$", arguments)
        message = "".join(text.replace("''", "'") for _, text in parts)
        definition = re.search(rf"(?m)^define .*@{re.escape(function)}\(", source)
        order = (definition.start() if definition else 0, int(line or 0))
        rows.append((order, f"=> {function}{line and ':'}{line} {field(head, 'Name')}: {message}"))
    for _, text in sorted(rows):
        print(text)


if __name__ == "__main__":
    main()
