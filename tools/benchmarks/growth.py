"""How time and memory grow with four times the ranks, when each rank's job stays the same."""

import tempfile
from functools import partial
from typing import Callable

from . import runs

PLAIN = ["alltoallv", "alltoallw", "allgather", "allgatherv", "reduce_scatter", "star", "waitany",
         "testany"]
CHECKED = ["one_word", "post_ring", "lock_chain", "scan"]


def pattern(name: str, options: list[str], bench: runs.Bench, ranks: int) -> runs.Run:
    return bench.run_once(["-n", ranks, *options], "growth", name)


def otf2(bench: runs.Bench, ranks: int) -> runs.Run:
    pattern("post_ring", ["--trace", "ring.trace"], bench, ranks)
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        return bench.measure(bench.farside, "convert", "ring.trace", "--to", "otf2",
                             "-o", f"{folder}/ring.otf2")


CASES: dict[str, Callable[[runs.Bench, int], runs.Run]] = {
    **{name: partial(pattern, name, []) for name in PLAIN},
    **{name: partial(pattern, name, ["--check"]) for name in CHECKED},
    "otf2": otf2}


def main(arguments: list[str]) -> int:
    parser = runs.make_parser("growth", __doc__, repeats=3)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--ranks", type=runs.positive, default=2048,
                        help="of the smaller run (default: %(default)s)")
    options = parser.parse_args(arguments)
    counts = options.ranks, 4 * options.ranks
    with runs.open_bench(options) as bench:
        table = runs.Table("Pattern", *(f"{unit}, {count:,}" for count in counts
                                        for unit in ("CPU s", "MiB")), "Time x", "Memory x")
        for name in options.cases:
            small, large = bench.medians(*(partial(CASES[name], bench, count) for count in counts))
            table.row(name + ", --check" * (name in CHECKED),
                      *small.cost_cells()[1:3], *large.cost_cells()[1:3],
                      f"{large.cpu_seconds / small.cpu_seconds:.1f}",
                      f"{large.peak_mib / small.peak_mib:.1f}")
    return 0
