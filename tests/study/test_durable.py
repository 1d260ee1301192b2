"""Sweeps and tuning of runs that end with data unwritten, or that do not end well."""

import csv
import json
import re

import harness

WRITE = """farside-trace 1
ranks 1
set fs.type=lustre
* MPI_File_open filename=f amode=MPI_MODE_CREATE|MPI_MODE_WRONLY
* MPI_File_write_at count={}
* MPI_File_close
"""
RELEASED_COLUMNS = ["predicted_seconds", "outcome", "compute_seconds", "rma_seconds", "io_seconds",
                    "other_mpi_seconds", "waiting_seconds", "bound", "reason"]


class Durable(harness.Case):
    def sweep(self, axis, *command, ok=True):
        result = self.farside("sweep", "--vary", axis, "-o", "o.csv", "--report", "o.html", "--",
                              *command, ok=ok)
        with open(self.folder / "o.csv") as table:
            result.rows = list(csv.DictReader(table))
        result.page = (self.folder / "o.html").read_text()
        return result

    def test_a_sweep_tells_of_unwritten_data(self):
        self.write("t.txt", WRITE.format("1GiB"))
        result = self.sweep("fs.target_bandwidth=1MBps,1GBps", "replay", "t.txt")
        slow, fast = result.rows
        self.assertEqual(list(slow)[1:], [*RELEASED_COLUMNS, "durable_seconds"])
        self.assertEqual(slow["predicted_seconds"], fast["predicted_seconds"])
        self.assert_close(float(slow["durable_seconds"]), 2**30 / 1e6, 0.01)
        self.assert_close(float(fast["durable_seconds"]), 2**30 / 1e9, 0.01)
        self.assertRegex(result.stdout, r"durable +bound\n1GBps .* 1\.07\d s .*\n1MBps ")
        self.assertIn("2 of 2 points end with data unwritten", result.stderr)
        self.assertRegex(result.page, r"Durable soonest: 1\.07\d s, with fs.target_bandwidth=1GBps")

    def test_tune_minimises_the_durable_time(self):
        """No hint changes when this program ends, and 16 targets write 16 times as fast as one."""
        for size, seconds in (("1GiB", 2**30 / 1e6), ("32MiB", 2**25 / 1e6)):
            self.write("t.txt", WRITE.format(size))
            command = ["replay", "t.txt", "--set", "fs.target_bandwidth=1MBps"]
            advice = self.farside("tune", "--budget", 4, "-o", "hints", "--", *command).stdout
            self.assert_close(float(re.search(r"([\d.]+) times as fast", advice)[1]), 16, 0.01)
            self.assertIn("The program ends after", advice)
            self.farside(*command, "--summary", "s.json", env={"ROMIO_HINTS": "hints"})
            tuned = json.loads((self.folder / "s.json").read_text())
            self.assert_close(tuned["durable_seconds"], seconds / 16, 0.01)

    def test_a_script_cannot_hide_that_its_run_deadlocked(self):
        self.write("hide", f"#!/bin/sh\n'{harness.program('sim_endings')}' ring\ntrue\n")
        (self.folder / "hide").chmod(0o755)
        result = self.sweep("ranks=2,3", "run", "./hide", ok=False)
        for row in result.rows:
            found = (row["outcome"], row["predicted_seconds"], row["durable_seconds"])
            self.assertEqual(found, ("deadlock", "", ""))
        self.assertIn("Every point failed", result.page)
        told = self.farside("tune", "-o", "hints", "--", "run", "-n", 2, "./hide", ok=False).stderr
        self.assertIn("the command fails as it is: deadlock", told)


harness.main()
