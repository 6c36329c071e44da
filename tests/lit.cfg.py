"""The lit suite. Run it with scripts/test.

support/substitutions.py lists the names for RUN lines, and support/variants.py says which ways a
file is run. A test that only `scripts/test --all` runs says `REQUIRES: all`.
"""

import os

from support.formats import VariantFormat
from support.toolchain import LDC, ROOT

everything = "all" in lit_config.params

config.name = "drtopt"
config.test_format = VariantFormat(everything)
config.suffixes = {".c", ".cpp", ".d", ".ll", ".test"}
config.excludes = {"Inputs", "bench", "support"}
config.test_source_root = str(ROOT / "tests")
config.test_exec_root = str(ROOT / "target/lit")
if everything:
    config.available_features.add("all")

# FileCheck, not, count and split-file come from LDC's LLVM.
config.environment["PATH"] = os.pathsep.join([str(LDC.llvm.bin), os.environ["PATH"]])
for name in ("CARGO_HOME", "DRTOPT_DIST", "HOME", "PYTHONPATH", "RUSTUP_HOME", "XDG_CACHE_HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]
