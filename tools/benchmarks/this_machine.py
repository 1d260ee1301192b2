"""Calibrates with the probe on real MPICH, and predicts programs that the probe lacks."""

import os
import statistics
import sys
from pathlib import Path

from .comparison import Row, markdown, median_error, show_time
from .runs import SOURCE, execute, printed_time

MPIEXEC = ["mpiexec.mpich", "-hosts", "127.0.0.1", "-n", "2", "-bind-to", "core"]
UCX = {"UCX_RCACHE_ENABLE": "n", "UCX_TLS": "self,sm"}
CACHES = Path("/sys/devices/system/cpu/cpu0/cache")

# The probe and the programs take turns, so that both meet the same moods of the machine.
ROUNDS = 10
LAUNCHES = 4  # of each run, in each round
SIMULATIONS = 12

# Programs that the probe does not contain, sized to take about a tenth of a second.
PROGRAMS = {
    "halo": "./workloads halo 25000",
    "gups": "./workloads gups 100000",
    "counter": "./workloads counter 60000",
    "bulk": "./workloads bulk 6000",
    "tile": "./workloads tile 2048",
    "alltoall": "./workloads alltoall 3000000",
    "HDF5 write": "./hdf5_write 4096 matrix.dat",
}


def undisturbed(times: list[float]) -> float:
    """The mean of the fastest quarter. What else a host does only ever adds time."""
    return statistics.mean(sorted(times)[:max(len(times) // 4, 1)])


def time_program(words: list, folder: Path, env: dict[str, str] | None = None) -> float:
    seconds = printed_time(execute(words, folder, env))
    for written in folder.glob("*.dat"):
        written.unlink()
    return seconds


def build_programs(farside: Path, folder: Path) -> None:
    (folder / "probe.c").write_text(execute([farside, "calibrate", "--print-probe"], folder))
    hdf5 = execute(["pkg-config", "--cflags", "--libs", "hdf5-mpich"], folder).split()
    sources: dict[Path, list[str]] = {folder / "probe.c": [], SOURCE / "examples/workloads.c": [],
                                      Path(__file__).with_name("hdf5_write.c"): hdf5}
    for source, libraries in sources.items():
        execute(["mpicc.mpich", "-O2", source, "-o", source.stem, *libraries], folder)


def merge_probes(outputs: list[str]) -> str:
    heads, *rows = zip(*(output.splitlines() for output in outputs))
    lines = [heads[0]]
    for row in rows:
        seconds = undisturbed([float(line.rpartition(",")[2]) for line in row])
        lines.append(f"{row[0].rpartition(',')[0]},{seconds:.6e}")
    return "\n".join(lines) + "\n"


def measure(repeats: int, folder: Path) -> dict[str, list[list[float]]]:
    """Writes probe.csv, and returns the launches of each run of each program."""
    probes = []
    runs: dict[str, list[list[float]]] = {name: [[] for _ in range(repeats)] for name in PROGRAMS}
    for _ in range(ROUNDS):
        probes.append(execute([*MPIEXEC, "./probe"], folder, UCX))
        for name, command in PROGRAMS.items():
            for launches in runs[name] * LAUNCHES:
                launches.append(time_program([*MPIEXEC, *command.split()], folder, UCX))
    (folder / "probe.csv").write_text(merge_probes(probes))
    return runs


def cache_size(level: int) -> str:
    return next((index / "size").read_text().strip() + "iB" for index in CACHES.glob("index*")
                if int((index / "level").read_text()) == level)


def calibrate(farside: Path, folder: Path) -> str:
    known = {"fs.type": "local", "mpi.library": "mpich", "node.core_cache_size": cache_size(2),
             "node.cache_size": cache_size(3)}
    return execute([farside, "calibrate", "--platform", "workstation", "--steps", 12,
                    *(f"--set={key}={value}" for key, value in known.items()),
                    "-o", "this.xml", "probe.csv"], folder)


def real_cells(runs: list[list[float]]) -> list[str]:
    times = [undisturbed(launches) for launches in runs]
    first, *_, last = statistics.quantiles([time for launches in runs for time in launches], n=10)
    return [f"{show_time(first)} to {show_time(last)}", show_time(statistics.median(times)),
            f"{(max(times) - min(times)) / statistics.median(times):.0%}"]


def compare_this_machine(farside: Path, repeats: int, folder: Path) -> str:
    """The comparison, in Markdown."""
    build_programs(farside, folder)
    load = os.getloadavg()[0]
    real = measure(repeats, folder)
    print(calibrate(farside, folder), file=sys.stderr)
    lines, rows = [], []
    for name, command in PROGRAMS.items():
        run = [farside, "run", "-n", 2, "--platform", "this.xml", *command.split()]
        row = Row(name, statistics.median(map(undisturbed, real[name])),
                  undisturbed([time_program(run, folder) for _ in range(SIMULATIONS)]))
        rows.append(row)
        lines.append([name, *real_cells(real[name]), show_time(row.predicted),
                      row.error(row.predicted)])
    lines.append(["**Median size**", "", "", "", "", f"**{median_error(rows, 'predicted')}**"])
    return (f"## This machine\n\n{os.cpu_count()} cores, with a load of {load:.1f} beforehand.\n\n"
            + markdown(["Program", "Middle 80% of launches", "Measured", "Spread", "Predicted",
                        "Error"], lines))
