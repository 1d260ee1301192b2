"""Holds predictions against measurements, as the tables and plots of docs/accuracy.md."""

import argparse
import csv
import math
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
STEERING = ["--set", "compute.mode=off", "--set", "io.data=discard"]
MPIEXEC = ["mpiexec.mpich", "-hosts", "127.0.0.1", "-n", "2", "-bind-to", "core"]
UCX = {"UCX_RCACHE_ENABLE": "n", "UCX_TLS": "self,sm"}

# Each table of measurements/, its platform, and the values that were fitted to it.
TABLES = {
    "supermuc2": ("supermuc2", [
        "island:bw", "rma.overhead", "rma.eager_overhead", "rma.bounce_bandwidth",
        "rma.rendezvous_overhead", "node.copy_bandwidth", "rma.node_overhead",
        "rma.node_eager_overhead", "rma.node_bounce_bandwidth", "rma.node_rendezvous_overhead"]),
    "cirrus": ("cirrus", [
        "fs.target_bandwidth", "fs.interleave_penalty", "fs.process_bandwidth", "fs.revoke_time",
        "io.piece_time"]),
    "cirrus-network": ("cirrus", ["fabric:bw", "fabric:lat", "network.send_overhead"]),
    "cosma6": ("cosma6", [
        "fs.target_bandwidth", "fs.server_bandwidth", "fs.process_bandwidth", "fs.stall_time"]),
}

# Programs that the probe does not contain, sized to take some tens of milliseconds.
PROGRAMS = {
    "halo": "./workloads halo 5000",
    "gups": "./workloads gups 20000",
    "counter": "./workloads counter 20000",
    "bulk": "./workloads bulk 1000",
    "tile": "./workloads tile 1024",
    "alltoall": "./workloads alltoall 1000000",
    "HDF5 write": "./hdf5_write 2048 matrix.dat",
}


@dataclass
class Row:
    name: str
    measured: float
    predicted: float
    fitted: bool = True
    left_out: float | None = None
    smpi: float | None = None

    def error(self, seconds: float | None) -> str:
        return "-" if seconds is None else f"{100 * (seconds / self.measured - 1):+.1f}%"


def execute(words: list, folder: Path, env: dict[str, str] | None = None) -> str:
    return subprocess.run([str(word) for word in words], cwd=folder, check=True, text=True,
                          env={**os.environ, **(env or {})}, capture_output=True).stdout


def printed_time(output: str) -> float:
    return float(re.search(r"time=(\S+)", output)[1])


def show_time(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.4g} {unit}"


def median_error(rows: list[Row], field: str) -> str:
    sizes = [abs(getattr(row, field) / row.measured - 1) for row in rows if getattr(row, field)]
    return f"{100 * statistics.median(sizes):.1f}%" if sizes else "-"


def markdown(header: list[str], lines: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(line)} |\n" for line in [header, ["---"] * len(header), *lines])


def read_cases(table: str, most_ranks: int) -> list[dict[str, str]]:
    with open(HERE / "measurements" / f"{table}.csv", newline="") as file:
        cases = csv.DictReader(line for line in file if not line.startswith("#"))
        return [case for case in cases if int(case["ranks"]) <= most_ranks]


def read_rows(path: Path) -> list[Row]:
    with open(path, newline="") as file:
        return [Row(line["name"], float(line["measured_seconds"]), float(line["predicted_seconds"]),
                    line["fit"] == "yes", float(line["left_out_seconds"] or 0) or None)
                for line in csv.DictReader(file)]


def compare(farside: Path, table: str, cases: list[dict[str, str]], folder: Path) -> list[Row]:
    """Predicts the cases on the platform as it is shipped. The folder holds `measured`."""
    platform, fitted = TABLES[table]
    with open(folder / "cases.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, list(cases[0]))
        writer.writeheader()
        writer.writerows(cases)
    execute([farside, "calibrate", "--platform", platform, "--steps", 0, *STEERING,
             *(f"--fit={key}" for key in fitted), "--table", "rows.csv", "-o", "same.xml",
             "cases.csv"], folder)
    return read_rows(folder / "rows.csv")


def smpi_time(smpi: Path, platform: str, case: dict[str, str], folder: Path) -> float | None:
    """SMPI's prediction under its default model, or None if it cannot run the case."""
    if "checkpoint" in case.get("command", ""):
        return None  # SMPI has no striped file system, and ignores a view's filetype.
    if "command" in case:
        program, *arguments = shlex.split(case["command"])
    else:
        program = "./probe"
        arguments = ["--quick", "{test},{variant},{peer},0,0,{bytes},{count},0".format(**case)]
    path, ranks = SOURCE / "platforms" / f"{platform}.xml", int(case["ranks"])
    per_node = int(case.get("ranks_per_node") or re.search(r'core="(\d+)"', path.read_text())[1])
    (folder / "hosts").write_text("".join(f"node-{rank // per_node}\n" for rank in range(ranks)))
    try:
        output = execute([smpi / "smpirun", "-np", ranks, "-platform", path, "-hostfile", "hosts",
                          "--cfg=smpi/simulate-computation:no", f"{program}-smpi", *arguments],
                         folder)
    except subprocess.CalledProcessError:
        return None
    return printed_time(output) if "command" in case else float(output.rsplit(",", 1)[1])


def plot(title: str, rows: list[Row]) -> str:
    """Predicted against measured, on logarithmic axes."""
    margin, side = 60, 300
    times = [time for row in rows for time in (row.measured, row.predicted, row.smpi) if time]
    low, high = math.floor(math.log10(min(times))), math.floor(math.log10(max(times))) + 1

    def x(seconds: float) -> float:
        return round(margin + side * (math.log10(seconds) - low) / (high - low), 1)

    def y(seconds: float) -> float:
        return round(2 * margin + side - x(seconds), 1)

    far, middle = margin + side, margin + side / 2
    parts = ['<rect width="100%" height="100%" fill="white"/>',
             f'<text x="{middle}" y="22" font-size="15">{escape(title)}</text>',
             f'<text x="{middle}" y="44"><tspan fill="#0072b2">● Farside, ○ not fitted</tspan>'
             + ('<tspan fill="#d55e00" dx="12">■ SMPI</tspan>' * any(row.smpi for row in rows))
             + "</text>",
             f'<text x="{middle}" y="{far + 38}">measured</text>',
             f'<text transform="translate(12 {middle}) rotate(-90)">predicted</text>']
    for tick in (10.0 ** power for power in range(low, high + 1)):
        parts += [f'<path d="M{x(tick)} {margin}V{far}M{margin} {y(tick)}H{far}" stroke="#ddd"/>',
                  f'<text x="{x(tick)}" y="{far + 16}">{show_time(tick)}</text>',
                  f'<text x="{margin - 4}" y="{y(tick) + 4}" text-anchor="end">{show_time(tick)}'
                  "</text>"]
    parts.append(f'<path d="M{margin} {far}L{far} {margin}" stroke="#888"/>')
    for row in rows:
        if row.smpi:
            parts.append(f'<rect x="{x(row.measured) - 3:.1f}" y="{y(row.smpi) - 3:.1f}" width="6" '
                         'height="6" fill="#d55e00"/>')
        parts.append(f'<circle cx="{x(row.measured)}" cy="{y(row.predicted)}" r="3.5" '
                     f'stroke="#0072b2" fill="{"#0072b2" if row.fitted else "white"}">'
                     f"<title>{escape(row.name)}</title></circle>")
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{far + 30}" height="{far + 50}" '
            'font-family="sans-serif" font-size="11" text-anchor="middle">\n'
            + "\n".join(parts) + "\n</svg>\n")


def tabulate(rows: list[Row]) -> str:
    lines = [[row.name, show_time(row.measured), show_time(row.predicted), row.error(row.predicted),
              row.error(row.left_out) if row.fitted else "not fitted", row.error(row.smpi)]
             for row in rows]
    medians = [f"**{median_error(rows, field)}**" for field in ("predicted", "left_out", "smpi")]
    return markdown(["Row", "Measured", "Predicted", "Error", "Left out", "SMPI"],
                    [*lines, ["**Median size**", "", "", *medians]])


def hold_shipped_platforms(options: argparse.Namespace, farside: Path, folder: Path) -> None:
    sources = {"measured": SOURCE / "examples" / "measured.c",
               "probe": SOURCE / "tools/studies/calibrate/probe/probe.c"}
    execute(["mpicc.mpich", "-O1", sources["measured"], "-o", "measured"], folder)
    has_smpi = (options.smpi / "smpicc").exists()
    if not has_smpi:
        print(f"SMPI is not in {options.smpi}, so its column is empty.", file=sys.stderr)
    for name, source in sources.items() if has_smpi else ():
        execute([options.smpi / "smpicc", "-O1", source, "-o", f"{name}-smpi"], folder)
    for table in options.only or TABLES:
        cases = read_cases(table, options.most_ranks)
        if not cases:
            continue
        rows = compare(farside, table, cases, folder)
        for row, case in zip(rows, cases) if has_smpi else ():
            row.smpi = smpi_time(options.smpi, TABLES[table][0], case, folder)
        print(f"## {table}\n\n{tabulate(rows)}", flush=True)
        if options.plots:
            options.plots.mkdir(parents=True, exist_ok=True)
            (options.plots / f"{table}.svg").write_text(plot(table, rows), encoding="utf-8")


def time_program(words: list, folder: Path, env: dict[str, str] | None = None) -> float:
    seconds = printed_time(execute(words, folder, env))
    for written in folder.glob("*.dat"):
        written.unlink()
    return seconds


def hold_this_machine(options: argparse.Namespace, farside: Path, folder: Path) -> None:
    """Calibrates with the probe on real MPICH, and predicts programs that the probe lacks."""
    (folder / "probe.c").write_text(execute([farside, "calibrate", "--print-probe"], folder))
    hdf5 = execute(["pkg-config", "--cflags", "--libs", "hdf5-mpich"], folder).split()
    for source, libraries in [(folder / "probe.c", []), (SOURCE / "examples" / "workloads.c", []),
                              (HERE / "hdf5_write.c", hdf5)]:
        execute(["mpicc.mpich", "-O2", source, "-o", source.stem, *libraries], folder)
    load = os.getloadavg()[0]
    (folder / "probe.csv").write_text(execute([*MPIEXEC, "./probe"], folder, UCX))
    real = {name: [time_program([*MPIEXEC, *command.split()], folder, UCX)
                   for _ in range(options.repeats)] for name, command in PROGRAMS.items()}
    print(execute([farside, "calibrate", "--platform", "workstation", "--set", "fs.type=local",
                   "--steps", 12, "-o", "this.xml", "probe.csv"], folder), file=sys.stderr)
    lines, rows = [], []
    for name, command in PROGRAMS.items():
        run = [farside, "run", "-n", 2, "--platform", "this.xml", *command.split()]
        row = Row(name, statistics.median(real[name]),
                  statistics.median(time_program(run, folder) for _ in range(3)))
        spread = (max(real[name]) - min(real[name])) / row.measured
        rows.append(row)
        lines.append([name, show_time(row.measured), f"{100 * spread:.0f}%",
                      show_time(row.predicted), row.error(row.predicted)])
    lines.append(["**Median size**", "", "", "", f"**{median_error(rows, 'predicted')}**"])
    print(f"## This machine\n\n{os.cpu_count()} cores, with a load of {load:.1f} beforehand.\n")
    print(markdown(["Program", "Measured", "Spread", "Predicted", "Error"], lines))


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench accuracy", description=__doc__)
    parser.add_argument("--farside", type=Path, default=SOURCE / "build", metavar="PREFIX",
                        help="Farside's build folder or install prefix (default: build)")
    parser.add_argument("--only", action="append", choices=TABLES, help="just this table")
    parser.add_argument("--most-ranks", type=int, default=sys.maxsize, help="skip larger rows")
    parser.add_argument("--plots", type=Path, help="a folder for one SVG plot for each table")
    parser.add_argument("--smpi", type=Path, default="/usr/bin", help="the folder of SMPI's smpicc")
    parser.add_argument("--this-machine", action="store_true",
                        help="compare with real MPICH on 2 idle cores instead")
    parser.add_argument("--repeats", type=int, default=5, help="real runs of each program")
    options = parser.parse_args(arguments)
    options.smpi = options.smpi.resolve()
    farside = options.farside.resolve() / "bin" / "farside"
    if not shutil.which(farside):
        parser.error(f"{farside} is not built")
    hold = hold_this_machine if options.this_machine else hold_shipped_platforms
    with tempfile.TemporaryDirectory(prefix="farside-accuracy-") as folder:
        try:
            hold(options, farside, Path(folder))
        except subprocess.CalledProcessError as failure:
            print(f"{shlex.join(failure.cmd)} failed:\n{failure.stderr}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
