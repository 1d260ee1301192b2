"""Outputs as IOR and mdtest print them, and what `calibrate` predicts for a benchmark's output."""

import csv
import re

import harness

MIB = 1 << 20
# Each task has a target to itself, and only these costs count.
COPY, TARGET, LATENCY, COMMIT = 1e9, 1e8, 5e-3, 2e-3
STORAGE = {"fs.stripe_count": 1, "fs.process_bandwidth": COPY, "node.copy_bandwidth": COPY,
           "node.cache_size": 0, "fs.target_bandwidth": TARGET, "fs.target_latency": LATENCY,
           "fs.commit_time": COMMIT}
BYTES, CALLS = 64 * MIB, 64
CACHED, STREAMED = BYTES / COPY, BYTES / TARGET

CREATE, STAT, OPEN, REMOVE = 0.01, 0.02, 0.03, 0.04
METADATA = {"fs.create_time": CREATE, "fs.stat_time": STAT, "fs.open_time": OPEN,
            "fs.unlink_time": REMOVE}


def ior(options, *accesses, api="POSIX", printed="", tasks=2, release="4.0.0",
        sizes="65536 1024.00", rates=None):
    """IOR's output for `tasks` tasks with a node and a file each. Each result took 1 s, at 128
    MiB/s unless `rates` has another for its access."""
    results = [f"{access} {(rates or {}).get(access, 128):.2f} 128 0.01 {sizes} 0.0001 1.00 0.0001 "
               f"1.00 {accesses[:i].count(access)}" for i, access in enumerate(accesses)]
    return "\n".join([
        f"IOR-{release}: MPI Coordinated Test of Parallel I/O",
        f"Command line : ./ior -F {options}", "", "Options: ", f"api : {api}",
        "access : file-per-process", "type : independent", "segments : 1", f"nodes : {tasks}",
        f"tasks : {tasks}", "clients per node : 1", printed, "", "Results: ", "",
        "access bw(MiB/s) IOPS Latency(s) block(KiB) xfer(KiB) open(s) wr/rd(s) close(s) total(s) "
        "iter", *results, ""])


def mdtest(options, *, tasks=4, nodes=2, files=4, printed="", rates=(100, 200, 400, 800),
           times=None, colon=""):
    """mdtest's output for `files` files of each task. Its maximum and minimum are not its mean."""
    def summary(kind, means):
        return [f"SUMMARY {kind}: (of 3 iterations)", "Operation  Max  Min  Mean  Std Dev",
                *(f"   File {name} {colon} {3 * mean:.3f} {mean / 3:.3f} {mean:.3f} 0.500"
                  for name, mean in zip(["creation", "stat", "read", "removal"], means)),
                f"   Tree creation {colon} 9.000 9.000 9.000 0.000", ""] if means else []

    return "\n".join([
        f"mdtest-4.0.0 was launched with {tasks} total task(s) on {nodes} node(s)",
        "Command line used: ./mdtest " + " ".join(f"'{word}'" for word in options.split()),
        f"{tasks} tasks, {tasks * files} files", printed, "", *summary("rate", rates),
        *summary("time", times)])


class Benchmark(harness.Case):
    options: tuple[object, ...] = ()
    path = "in.txt"

    def compare(self, text, settings=None, ok=True):
        self.write(self.path, text)
        return self.farside("calibrate", "--platform", "fat-tree-lustre", "--steps", 0, "--fit",
                            "node.latency", "-o", "out.xml", "--table", "rows.csv",
                            *harness.set_options(settings or {}), *self.options, self.path, ok=ok)

    def column(self, name, text, settings=None):
        self.compare(text, settings)
        return self.cells(name)

    def cells(self, name):
        with open(self.folder / "rows.csv", newline="") as file:
            return [row[name] for row in csv.DictReader(file)]

    def assert_predicted(self, text, expected, settings, tolerance=0.05):
        predicted = self.column("predicted_seconds", text, settings)
        self.assertEqual(len(predicted), len(expected))
        for seconds, right in zip(predicted, expected):
            self.assert_close(float(seconds), right, tolerance)

    def assert_refused(self, cases):
        for text, cause in cases:
            with self.subTest(cause):
                self.assertRegex(self.compare(text, ok=False).stderr,
                                 rf"{self.path}:\d+: .*{re.escape(cause)}")
