"""Runs Farside and SMPI on the same source, platform and placement, with computing not timed."""

import os
import statistics
import sys
from pathlib import Path

from . import runs


def check_prefix(prefix: Path) -> None:
    if (prefix / "bin" / "farside").exists() and not any(prefix.glob("lib*/**/smpimain")):
        sys.exit(f"bench: the smpirun in {prefix} is Farside's; give SimGrid's --simgrid PREFIX")
    if not (prefix / "bin" / "smpirun").exists():
        sys.exit(f"bench: there is no {prefix}/bin/smpirun; install libsimgrid-dev, "
                 "or give --simgrid PREFIX")


def run_smpi(bench: runs.Bench, prefix: Path, ranks: int, workload: str) -> runs.Run:
    program = bench.compile("workloads", prefix / "bin" / "smpicc", suffix="-smpi")
    hosts = bench.folder / "hosts"
    hosts.write_text("".join(f"node-{rank // runs.RANKS_PER_NODE}\n" for rank in range(ranks)))
    environment = dict(os.environ)
    for variable, folder in (("PATH", "bin"), ("LD_LIBRARY_PATH", "lib")):
        folders = [str(prefix / folder), environment.get(variable)]
        environment[variable] = os.pathsep.join(filter(None, folders))
    run = bench.measure(prefix / "bin" / "smpirun", "-np", ranks, "-platform", runs.FAT_TREE,
                        "-hostfile", hosts, "--cfg=smpi/simulate-computation:no", program, workload,
                        environment=environment)
    return runs.check_result(run, workload, ranks)


def main(arguments: list[str]) -> int:
    parser = runs.make_parser("smpi", __doc__, repeats=5)
    parser.add_argument("--simgrid", type=Path, default=Path("/usr"), metavar="PREFIX",
                        help="where SimGrid is installed (default: %(default)s)")
    parser.add_argument("--ranks", type=runs.positive, default=256, help="default: %(default)s")
    parser.add_argument("--workloads", nargs="+", choices=runs.WORKLOADS, default=runs.WORKLOADS)
    options = parser.parse_args(arguments)
    prefix = options.simgrid.resolve()
    check_prefix(prefix)
    with runs.open_bench(options) as bench:
        version = bench.measure(prefix / "bin" / "smpirun", "-version").output.splitlines()[0]
        print(f"{version}; {options.ranks} ranks, {runs.RANKS_PER_NODE} on each node")
        table = runs.Table("Workload", *runs.COST_COLUMNS, "SMPI wall s", "SMPI CPU s", "SMPI MiB",
                           "Wall ratio", "CPU ratio")
        ratios = []
        for workload in options.workloads:
            ours = bench.run(runs.on_fat_tree(options.ranks), "workloads", workload)
            theirs = run_smpi(bench, prefix, options.ranks, workload)
            ratios.append((theirs.wall_seconds / ours.wall_seconds,
                           theirs.cpu_seconds / ours.cpu_seconds))
            table.row(workload, *ours.cost_cells(), *theirs.cost_cells()[:3],
                      *(f"{ratio:.1f}" for ratio in ratios[-1]))
        means = [f"{statistics.geometric_mean(column):.1f}" for column in zip(*ratios)]
        table.row("Geometric mean", *[""] * 7, *means)
    return 0
