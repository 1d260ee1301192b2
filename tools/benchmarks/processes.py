"""Ranks that are processes, with measured computing: a program that mostly computes, on one core
and on two, and an SCF of water in Debian's NWChem (nwchem-mpich), beside real MPICH."""

import os
import re
import shutil
import sys
from functools import partial

from . import runs

NWCHEM = "nwchem.mpich"
WATER = """start water
geometry units au
 O 0 0 0
 H 0 1.430 -1.107
 H 0 -1.430 -1.107
end
basis
 * library 6-31g*
end
task scf
"""
ENERGY_TOLERANCE = 1e-8  # hartrees: sums are taken in another order
ON_THIS_MACHINE = {"UCX_RCACHE_ENABLE": "n", "UCX_TLS": "self,sm"}


def computing(bench: runs.Bench) -> None:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        sys.exit("bench: this case needs two cores")

    def on(count: int) -> runs.Run:
        chosen = ",".join(map(str, cores[:count]))
        run = bench.measure("taskset", "-c", chosen, bench.farside, "run", "-n", 64, "--set",
                            "rank.isolation=process", bench.compile("computing"))
        return runs.check_result(run, "computing", 64)

    one, two = bench.medians(partial(on, 1), partial(on, 2))
    table = runs.Table("Cores", "Wall s", "CPU s", "The ranks' own s", "CPU / own", "Speed-up")
    for count, run in enumerate([one, two], 1):
        own = runs.printed_time(run.output)
        table.row(str(count), f"{run.wall_seconds:.2f}", f"{run.cpu_seconds:.2f}", f"{own:.2f}",
                  f"{run.cpu_seconds / own:.3f}", f"{one.wall_seconds / run.wall_seconds:.2f}")


def energy_of(run: runs.Run) -> float:
    found = re.search(r"Total SCF energy = +(\S+)", run.output)
    if not found:
        sys.exit(f"bench: NWChem gave no energy:\n{run.output[-2000:]}")
    return float(found[1])


def nwchem(bench: runs.Bench, counts: list[int]) -> None:
    if not shutil.which(NWCHEM):
        sys.exit("bench: this case needs NWChem: apt install nwchem-mpich")
    (bench.folder / "water.nw").write_text(WATER)

    def under(*launcher: object) -> runs.Run:
        for left in bench.folder.glob("water.[!n]*"):
            left.unlink()
        return bench.measure(*launcher, NWCHEM, "water.nw",
                             environment={**os.environ, **ON_THIS_MACHINE})

    real, *simulated = bench.medians(
        partial(under, "mpiexec.mpich", "-hosts", "127.0.0.1", "-n", 1),
        *(partial(under, bench.farside, "run", "-n", ranks) for ranks in counts))
    table = runs.Table("Ranks", "Wall s", "CPU s", "One real rank, CPU s", "CPU / ranks x that")
    for ranks, run in zip(counts, simulated):
        if abs(energy_of(run) - energy_of(real)) > ENERGY_TOLERANCE:
            sys.exit(f"bench: {ranks} ranks find {energy_of(run)}, and MPICH {energy_of(real)}")
        table.row(str(ranks), f"{run.wall_seconds:.2f}", f"{run.cpu_seconds:.2f}",
                  f"{real.cpu_seconds:.3f}", f"{run.cpu_seconds / ranks / real.cpu_seconds:.2f}")


def main(arguments: list[str]) -> int:
    cases = ["computing", "nwchem"]
    parser = runs.make_parser("processes", __doc__, repeats=3)
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--ranks", nargs="+", type=runs.positive, default=[16],
                        help="of NWChem (default: 16)")
    options = parser.parse_args(arguments)
    with runs.open_bench(options) as bench:
        if "computing" in options.cases:
            computing(bench)
        if "nwchem" in options.cases:
            nwchem(bench, options.ranks)
    return 0
