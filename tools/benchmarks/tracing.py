"""Runs each workload with and without --trace, and reports the time and bytes that it adds."""

from functools import partial

from . import runs


def main(arguments: list[str]) -> int:
    parser = runs.make_parser("tracing", __doc__, repeats=5)
    parser.add_argument("--ranks", type=runs.positive, default=512, help="default: %(default)s")
    parser.add_argument("--workloads", nargs="+", choices=runs.WORKLOADS, default=runs.WORKLOADS)
    options = parser.parse_args(arguments)
    machine = runs.on_fat_tree(options.ranks)
    with runs.open_bench(options) as bench:
        trace = bench.folder / "run.trace"
        table = runs.Table("Workload", "CPU s", "Traced", "Added", "MPI calls", "Bytes per call")
        for workload in options.workloads:
            plain, traced = bench.medians(
                partial(bench.run_once, machine, "workloads", workload),
                partial(bench.run_once, [*machine, "--trace", trace], "workloads", workload))
            calls = sum(call["count"] for call in traced.summary["calls"].values())
            table.row(workload, f"{plain.cpu_seconds:.2f}", f"{traced.cpu_seconds:.2f}",
                      f"{traced.cpu_seconds / plain.cpu_seconds - 1:.0%}", f"{calls:,}",
                      f"{trace.stat().st_size / calls:.2f}")
    return 0
