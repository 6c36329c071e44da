"""The lit format: a file is one test for each variant that `variants.py` gives it."""

import copy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lit.formats
import lit.Test

from support.substitutions import substitutions
from support.variants import Variant, variants


class VariantTest(lit.Test.Test):
    def __init__(self, suite: Any, path_in_suite: tuple[str, ...], config: Any, variant: Variant) -> None:
        config = copy.copy(config)
        config.substitutions = [*config.substitutions, *substitutions(variant.llvm, variant.ldc)]
        config.available_features = config.available_features | variant.features
        super().__init__(suite, path_in_suite, config)
        self.variant = variant

    def getFullName(self) -> str:
        return " ".join([super().getFullName(), *(f"[{label}]" for label in self.variant.labels)])

    def getExecPath(self) -> str:
        """Variants run at the same time, so each has its own %t."""
        return str(Path(self.suite.exec_root, "-".join(self.variant.labels), *self.path_in_suite))


class VariantFormat(lit.formats.ShTest):
    def __init__(self, everything: bool) -> None:
        super().__init__()
        self.everything = everything

    def getTestsForPath(
        self, suite: Any, path_in_suite: tuple[str, ...], lit_config: Any, config: Any
    ) -> Iterator[VariantTest]:
        for test in super().getTestsForPath(suite, path_in_suite, lit_config, config):
            for variant in variants(Path(test.getSourcePath()), self.everything):
                yield VariantTest(suite, path_in_suite, config, variant)

    def execute(self, test: VariantTest, lit_config: Any) -> Any:
        result = lit.formats.ShTest(preamble_commands=list(test.variant.commands)).execute(test, lit_config)
        if test.variant.unsupported_if and test.variant.unsupported_if in result.output:
            result.code = lit.Test.UNSUPPORTED
        return result
