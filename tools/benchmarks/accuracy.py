"""Holds predictions against measurements, and prints the table that leads docs/accuracy.md."""

import argparse
import csv
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

from .comparison import (Row, error_sizes, markdown, median_error, plot, read_rows, show_time,
                         write_rows)
from .machines import (NOMINAL_PLATFORM, TABLES, UNMEASURED, Case, Machine, Table, is_fitted,
                       read_cases)
from .runs import SOURCE, execute, positive, printed_time
from .this_machine import compare_this_machine

STEERING = ["compute.mode=off", "io.data=discard"]
SOURCES = {"probe": sorted(SOURCE.glob("tools/studies/calibrate/probe/*.c")),
           **{name: [SOURCE / "examples" / f"{name}.c"]
              for name in ("blocks", "collectives", "locks", "measured", "metadata")}}
ESTIMATED = "†"
SHIPPED_HEADER = ["Machine", "Work", "Rows left out", "Median", "Worst", "Fitted rows", "Median",
                  "Worst", "Not validated on this machine"]
DATA_SHEET_HEADER = ["Machine", "Work", "Rows", "Median error", "Least ratio", "Median ratio",
                     "Largest ratio"]


@dataclass
class Simulator:
    farside: Path
    folder: Path
    platform: str
    settings: list[str]
    jobs: int | None

    def compare(self, cases: list[Case], values: tuple[str, ...]) -> list[Row]:
        """With values, the fitted rows also get the estimate that those values' slopes give."""
        if not cases:
            return []
        with open(self.folder / "cases.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, [key for key in cases[0] if values or key != "fit"],
                                    extrasaction="ignore")
            writer.writeheader()
            writer.writerows(cases)
        jobs = [f"--jobs={self.jobs}"] if self.jobs else []
        execute([self.farside, "calibrate", "--platform", self.platform, "--steps", 0, *jobs,
                 *(f"--set={setting}" for setting in [*STEERING, *self.settings]),
                 *(f"--fit={value}" for value in values),
                 "--table", "rows.csv", "-o", "same.xml", "cases.csv"], self.folder)
        return [replace(row, work=case["note"], fitted=is_fitted(case),
                        estimate=row.estimate if values else None)
                for row, case in zip(read_rows(self.folder / "rows.csv"), cases)]


def program_of(case: Case) -> str:
    return shlex.split(case.get("command", "./probe"))[0].removeprefix("./")


def build(compiler: object, programs: set[str], suffix: str, folder: Path) -> None:
    for name in programs:
        if not (folder / f"{name}{suffix}").exists():
            execute([compiler, "-O1", *SOURCES[name], "-o", f"{name}{suffix}"], folder)


def smpi_time(smpi: Path, platform: str, case: Case, folder: Path) -> float | None:
    """SMPI's prediction under its default model, or None if it cannot run the case."""
    build(smpi / "smpicc", {program_of(case)}, "-smpi", folder)
    if "command" in case:
        arguments = shlex.split(case["command"])[1:]
    else:
        arguments = ["--quick", "{test},{variant},{peer},0,0,{bytes},{count},0".format(**case)]
    path, ranks = SOURCE / "platforms" / f"{platform}.xml", int(case["ranks"])
    cluster = next(ElementTree.parse(path).iter("cluster")).attrib
    per_node = int(case.get("ranks_per_node") or cluster["core"])
    (folder / "hosts").write_text("".join(f"{cluster['prefix']}{rank // per_node}\n"
                                          for rank in range(ranks)))
    try:
        output = execute([smpi / "smpirun", "-np", ranks, "-platform", path, "-hostfile", "hosts",
                          "--cfg=smpi/simulate-computation:no", f"./{program_of(case)}-smpi",
                          *arguments], folder)
    except subprocess.CalledProcessError:
        return None
    return printed_time(output) if "command" in case else float(output.rsplit(",", 1)[1])


def add_smpi_times(rows: list[Row], cases: list[Case], smpi: Path, platform: str,
                   folder: Path) -> None:
    if not (smpi / "smpicc").exists():
        print(f"SMPI is not in {smpi}, so its times are left out.", file=sys.stderr)
        return
    for row, case in zip(rows, cases):
        row.smpi = smpi_time(smpi, platform, case, folder)


def predict(table: Table, cases: list[Case], options: argparse.Namespace,
            folder: Path) -> list[Row]:
    build("mpicc.mpich", {program_of(case) for case in cases} - {"probe"}, "", folder)
    if options.data_sheet:
        nominal = Simulator(options.farside, folder, NOMINAL_PLATFORM,
                            [*table.machine.data_sheet, *options.set], options.jobs)
        return [replace(row, fitted=False) for row in nominal.compare(cases, ())]
    simulator = Simulator(options.farside, folder, options.platform or table.machine.platform,
                          options.set, options.jobs)
    sloped = [case for case in cases if not options.quick and is_fitted(case)
              and int(case["ranks"]) <= table.most_ranks_for_slopes]
    found = {row.name: row for row in [
        *simulator.compare(sloped, table.fitted_values),
        *simulator.compare([case for case in cases if case not in sloped], ())]}
    rows = [found[case["name"]] for case in cases]
    if table.smpi_runs_it and not (options.quick or options.platform or options.set):
        add_smpi_times(rows, cases, options.smpi, table.machine.platform, folder)
    return rows


def is_chosen(case: Case, options: argparse.Namespace) -> bool:
    return (int(case["ranks"]) <= options.most_ranks and bool(options.match.search(case["name"]))
            and options.rows in ("all", "fitted" if is_fitted(case) else "kept-out"))


def error_cells(sizes: list[float], mark: str = "") -> list[str]:
    if not sizes:
        return ["0", "-", "-"]
    return [f"{len(sizes)}{mark}", *(f"{100 * size:.{int(size < 0.0995)}f}%"
                                     for size in (statistics.median(sizes), max(sizes)))]


def shipped_cells(rows: list[Row]) -> list[str]:
    mark = ESTIMATED * any(row.estimate for row in rows)
    return [*error_cells(error_sizes(rows, "left_out"), mark),
            *error_cells(error_sizes((row for row in rows if row.fitted), "predicted"))]


def data_sheet_cells(rows: list[Row]) -> list[str]:
    ratios = [row.predicted / row.measured for row in rows]
    return [*error_cells(error_sizes(rows, "predicted"))[:2],
            *(f"{ratio:.2f}" for ratio in (min(ratios), statistics.median(ratios), max(ratios)))]


def summarise(results: dict[str, list[Row]], data_sheet: bool) -> str:
    machines: dict[Machine, dict[str, list[Row]]] = {}
    for table, rows in results.items():
        for row in rows:
            machines.setdefault(TABLES[table].machine, {}).setdefault(row.work, []).append(row)
    if data_sheet:
        return markdown(DATA_SHEET_HEADER, [[machine.title, work, *data_sheet_cells(rows)]
                                            for machine, works in machines.items()
                                            for work, rows in works.items()])
    lines = [[machine.title, work, *shipped_cells(rows), "" if index else machine.not_validated]
             for machine, works in machines.items()
             for index, (work, rows) in enumerate(works.items())]
    unmeasured = [", ".join(UNMEASURED), "-", *shipped_cells([]), "Everything: it is not fitted"]
    return markdown(SHIPPED_HEADER, [*lines, unmeasured])


def list_rows(rows: list[Row]) -> str:
    return markdown(["Row", "Measured", "Predicted", "Error", "Left out"], [
        [row.name, show_time(row.measured), show_time(row.predicted), row.error(row.predicted),
         row.error(row.left_out) + ESTIMATED * bool(row.estimate)] for row in rows])


def hold_table(table: str, options: argparse.Namespace, folder: Path) -> list[Row]:
    """A table that is not to be run now has the rows that an earlier run left in the output."""
    stem = table + "-data-sheet" * options.data_sheet
    stored = options.output / f"{stem}.csv" if options.output else None
    if options.stored or (options.only and table not in options.only):
        return read_rows(stored) if stored and stored.exists() else []
    cases = [case for case in read_cases(table) if is_chosen(case, options)]
    if not cases:
        return []
    rows = predict(TABLES[table], cases, options, folder)
    if options.each_row:
        print(f"## {table}\n\n{list_rows(rows)}", flush=True)
    if stored:
        write_rows(stored, rows)
        if not options.data_sheet:
            stored.with_suffix(".svg").write_text(plot(table, rows), encoding="utf-8")
    return rows


def hold_platforms(options: argparse.Namespace, folder: Path) -> None:
    results = {table: hold_table(table, options, folder) for table in TABLES}
    if not any(results.values()):
        sys.exit("bench: no row is left by these options")
    print(summarise(results, options.data_sheet), end="")
    for table, rows in results.items():
        if any(row.smpi for row in rows):
            print(f"\nSMPI's median error on {table} is {median_error(rows, 'smpi')}.")


def hold_this_machine(options: argparse.Namespace, folder: Path) -> None:
    text = compare_this_machine(options.farside, options.repeats, folder)
    print(text, end="")
    if options.output:
        (options.output / "this-machine.md").write_text(text, encoding="utf-8")


def anchored(text: str) -> str:
    """A file keeps its meaning in the folder of the runs."""
    key, equals, value = text.rpartition("=")
    return f"{key}{equals}{Path(value).resolve()}" if Path(value).is_file() else text


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f'"{text}": {error}') from error


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tools/bench accuracy", description=__doc__)
    add = parser.add_argument
    add("--farside", type=Path, default=SOURCE / "build", metavar="PREFIX",
        help="Farside's build folder or install prefix (default: build)")
    add("--only", action="append", choices=TABLES, metavar="TABLE",
        help=f"run just this table, one of: {', '.join(TABLES)}")
    add("--rows", choices=["all", "fitted", "kept-out"], default="all", help="run just these rows")
    add("--match", type=pattern, default="", metavar="REGEX",
        help="run just the rows with this in their names")
    add("--most-ranks", type=int, default=sys.maxsize, metavar="N", help="skip larger rows")
    add("--set", action="append", type=anchored, default=[], metavar="KEY=VALUE",
        help="change the platform")
    add("--quick", action="store_true",
        help="simulate each row once: no left-out errors of fitted rows, and no SMPI")
    add("--each-row", action="store_true", help="also print the rows")
    add("--output", "--plots", type=Path, metavar="FOLDER",
        help="write each table's rows and plot here; for tables not run, use the rows found here")
    add("--jobs", type=positive, metavar="N", help="runs at once (default: one for each core)")
    add("--smpi", type=Path, default="/usr/bin", help="the folder of SMPI's smpicc")
    add("--repeats", type=positive, default=5, help="real runs of each program on this machine")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--platform", type=anchored, metavar="NAME|FILE",
        help="use this in place of each table's platform")
    add("--data-sheet", action="store_true",
        help=f"use {NOMINAL_PLATFORM} with each machine's published figures")
    add("--stored", action="store_true", help="run nothing, and use the rows in --output")
    add("--this-machine", action="store_true", help="compare with real MPICH on 2 idle cores")
    return parser


def main(arguments: list[str]) -> int:
    parser = make_parser()
    options = parser.parse_args(arguments)
    options.farside = options.farside.resolve() / "bin" / "farside"
    if not shutil.which(options.farside):
        parser.error(f"{options.farside} is not built")
    options.smpi = options.smpi.resolve()
    if options.output:
        options.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="farside-accuracy-") as folder:
        try:
            (hold_this_machine if options.this_machine else hold_platforms)(options, Path(folder))
        except subprocess.CalledProcessError as failure:
            print(f"{shlex.join(failure.cmd)} failed:\n{failure.stderr}", file=sys.stderr)
            return 1
    return 0
