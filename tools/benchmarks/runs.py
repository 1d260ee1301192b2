"""Builds the example programs, runs commands, and measures what they cost."""

import argparse
import contextlib
import json
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Iterator, Optional, Sequence

SOURCE = Path(__file__).resolve().parents[2]
FAT_TREE = SOURCE / "examples" / "fat-tree-1024.xml"
PROGRAMS = {path.stem: path for folder in (SOURCE / "examples", Path(__file__).parent)
            for path in folder.glob("*.c")}
WORKLOADS = ["halo", "gups", "counter", "bulk", "alltoall"]
RANKS_PER_NODE = 16
COST_COLUMNS = ["Wall s", "CPU s", "Peak MiB", "Million events/s"]


@dataclass
class Run:
    wall_seconds: float
    cpu_seconds: float
    peak_mib: float
    output: str
    summary: dict[str, Any] = field(default_factory=dict)

    def cost_cells(self) -> list[str]:
        """Its cells under COST_COLUMNS. Events are per second of CPU time."""
        events = self.summary.get("events")
        return [f"{self.wall_seconds:.2f}", f"{self.cpu_seconds:.2f}", f"{self.peak_mib:,.0f}",
                f"{events / self.cpu_seconds / 1e6:.1f}" if events else ""]


class Table:
    """A Markdown table whose rows appear as they are measured."""

    def __init__(self, first: str, *others: str) -> None:
        self.widths = [max(len(first), 34), *(max(len(title), 7) for title in others)]
        print()
        self.row(first, *others)
        self.row("-" * self.widths[0], *("-" * (width - 1) + ":" for width in self.widths[1:]))

    def row(self, first: str, *others: str) -> None:
        cells = [first.ljust(self.widths[0])]
        cells += [cell.rjust(width) for cell, width in zip(others, self.widths[1:])]
        cells += [" " * width for width in self.widths[len(cells):]]
        print(f"| {' | '.join(cells)} |", flush=True)


def execute(words: Sequence[object], folder: Path, env: Optional[dict[str, str]] = None) -> str:
    return subprocess.run([str(word) for word in words], cwd=folder, check=True, text=True,
                          env={**os.environ, **(env or {})}, capture_output=True).stdout


def printed_time(output: str) -> float:
    return float(output.partition("time=")[2].split()[0])


def on_fat_tree(ranks: int, ranks_per_node: int = RANKS_PER_NODE) -> list[object]:
    return ["-n", ranks, "--ranks-per-node", ranks_per_node, "--platform", FAT_TREE]


def check_result(run: Run, name: object, ranks: object) -> Run:
    """The example programs check their own data, and print one line."""
    if not re.search(rf"^{name} ranks={ranks} time=\S+( wrong=0)?$", run.output, re.MULTILINE):
        sys.exit(f"bench: {name} did not give the right result for {ranks} ranks:\n{run.output}")
    return run


@dataclass
class Bench:
    farside: Path
    folder: Path
    repeats: int

    def measure(self, *words: object, environment: Optional[dict[str, str]] = None) -> Run:
        """Runs a command once. Time and memory include the processes that it waits for."""
        command = [str(word) for word in words]
        start = time.perf_counter()
        try:
            child = subprocess.Popen(command, cwd=self.folder, env=environment, text=True,
                                     stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                     stderr=subprocess.STDOUT)
        except OSError as error:
            sys.exit(f"bench: cannot run {command[0]}: {error.strerror}")
        with child:
            output = child.stdout.read() if child.stdout else ""
            _, status, usage = os.wait4(child.pid, 0)
            wall_seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"bench: this failed: {shlex.join(command)}\n{output}")
        return Run(wall_seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)

    def compile(self, name: str, compiler: object = "mpicc.mpich", suffix: str = "") -> Path:
        program = self.folder / (name + suffix)
        if not program.exists():
            self.measure(compiler, "-O2", "-g", "-o", program, PROGRAMS[name])
        return program

    def simulate(self, command: str, *words: object) -> Run:
        summary = self.folder / "summary.json"
        run = self.measure(self.farside, command, "--set", "compute.mode=off",
                           "--summary", summary, *words)
        run.summary = json.loads(summary.read_text())
        return run

    def run_once(self, options: Sequence[object], program: str, *arguments: object) -> Run:
        run = self.simulate("run", *options, self.compile(program), *arguments)
        return check_result(run, arguments[0], run.summary["ranks"])

    def medians(self, *rivals: Callable[[], Run]) -> list[Run]:
        """Each rival's median run. They take turns, so that a slow spell hits them all."""
        rounds = [[rival() for rival in rivals] for _ in range(self.repeats)]
        return [sorted(runs, key=lambda run: run.wall_seconds)[len(runs) // 2]
                for runs in zip(*rounds)]

    def run(self, options: Sequence[object], program: str, *arguments: object) -> Run:
        return self.medians(lambda: self.run_once(options, program, *arguments))[0]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def make_parser(mode: str, description: Optional[str], repeats: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"tools/bench {mode}", description=description)
    parser.add_argument("--farside", type=Path, default=SOURCE / "build", metavar="PREFIX",
                        help="Farside's build folder or install prefix (default: build)")
    parser.add_argument("--repeats", type=positive, default=repeats, metavar="N",
                        help="run Farside N times, and report the median (default: %(default)s)")
    return parser


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
            f"{memory:.0f} GiB, load average {os.getloadavg()[0]:.1f}")


@contextlib.contextmanager
def open_bench(options: argparse.Namespace) -> Iterator[Bench]:
    farside = options.farside.resolve() / "bin" / "farside"
    if not farside.exists():
        sys.exit(f"bench: there is no {farside}; build it with "
                 "`cmake -S . -B build && cmake --build build`, or give --farside PREFIX")
    print(describe_machine(), flush=True)
    with tempfile.TemporaryDirectory(prefix="farside-bench-") as folder:
        yield Bench(farside, Path(folder), options.repeats)
