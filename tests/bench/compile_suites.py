"""What the plugin costs the compiler: on Phobos's modules, and on generated programs at two sizes."""

from collections.abc import Callable
from functools import partial

from bench.builds import WITH_PLUGIN, output_path
from bench.measure import Benchmark, Command, Effort, Row, Sample, medians
from support import phobos
from support.toolchain import LDC

# Modules with much code outside templates, so that compiling one gives the optimiser work.
MODULES = ["std.bigint", "std.datetime.timezone", "std.encoding", "std.json", "std.process", "std.uri", "std.zip"]

PRELUDE = """struct Cell { long value; }
pragma(inline, false) long read(Cell* cell) { return cell.value; }
pragma(inline, false):
"""


def compile_both(sources: Command, rounds: int) -> list[Sample]:
    command = [LDC.program, "-O3", "-c", *sources, "-of=out.o"]
    return medians([command, [*command, WITH_PLUGIN]], rounds)


def overhead(stock: Sample, ours: Sample) -> Row:
    return {
        "stock s": stock.seconds,
        "compile": ours.seconds / stock.seconds,
        "compiler memory": ours.peak_kib / stock.peak_kib,
    }


def measure_module(module: str, effort: Effort) -> Row:
    return overhead(*compile_both([*phobos.PREVIEWS, phobos.modules()[module]], effort.builds))


def chain(count: int) -> str:
    """Each function hands a new block to the next."""
    links = (f"long f{i}(Cell* c) {{ return f{i + 1}(new Cell(c.value + {i})) + c.value; }}\n" for i in range(count))
    return "".join(links) + f"long f{count}(Cell* c) {{ return read(c); }}\n"


def sites(count: int) -> str:
    """One function has all the allocations."""
    steps = "".join(f"    sum += read(new Cell(sum + {i}));\n" for i in range(count))
    return f"long f(long sum)\n{{\n{steps}    return sum;\n}}\n"


def cycle(count: int) -> str:
    """The functions call each other in a ring, so they are one strongly connected component."""
    return "".join(
        f"long f{i}(Cell* c, int n)\n"
        f"{{ return n ? f{(i + 1) % count}(new Cell(c.value + {i}), n - 1) ^ c.value : 0; }}\n"
        for i in range(count)
    )


def measure_scaling(generate: Callable[[int], str], count: int, effort: Effort) -> Row:
    """The costs at full size, and how many times those at a tenth of it they are: 10 is linear."""

    def at(size: int, rounds: int) -> list[Sample]:
        source = output_path("scaling", f"{generate.__name__}_{size}.d")
        source.write_text(PRELUDE + generate(size))
        return compile_both([source], rounds)

    small_stock, small_ours = at(count // 10, effort.rounds)
    stock, ours = at(count, effort.builds)
    return overhead(stock, ours) | {
        "compile at 1/10": small_ours.seconds / small_stock.seconds,
        "stock growth": stock.seconds / small_stock.seconds,
        "growth": ours.seconds / small_ours.seconds,
    }


PHOBOS: dict[str, Benchmark] = {module: partial(measure_module, module) for module in MODULES}
SCALING: dict[str, Benchmark] = {
    f"{generate.__name__}_{count}": partial(measure_scaling, generate, count)
    for generate, count in ((chain, 5000), (sites, 5000), (cycle, 2000))
}
