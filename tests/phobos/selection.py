"""Which of Phobos's unittests run."""

from support.phobos import modules

# These build in seconds, and must pass whatever stock LDC does.
QUICK = ["std.base64", "std.csv", "std.json", "std.outbuffer", "std.uri"]

LEFT_OUT = {
    "std.net.curl": "its tests use the network",
    "std.socket": "its tests use the network",
}

# Module, then unittest (D names one after its line and column), then the reason.
EXCUSED: dict[str, dict[str, str]] = {}


def selected_modules(everything: bool) -> list[str]:
    if not everything:
        return QUICK
    return [name for name, path in modules().items() if name not in LEFT_OUT and "unittest" in path.read_text()]
