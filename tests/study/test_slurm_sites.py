"""`farside sweep --runner slurm` at sites of many kinds, whose commands mock_slurm.py plays."""

import json
import os
import re
import sys
from pathlib import Path

import harness

FILTERS = {"SQUEUE_PARTITION": "other", "SQUEUE_STATES": "CD", "SCANCEL_PARTITION": "other"}


class Sites(harness.Case):
    def setUp(self):
        super().setUp()
        self.home = self.folder / "slurm"
        self.home.mkdir()
        mock = f"#!{sys.executable}\n" + Path(__file__).with_name("mock_slurm.py").read_text()
        for name in "sbatch", "squeue", "scancel", "scontrol":
            (self.home / name).write_text(mock)
            (self.home / name).chmod(0o755)
        self.folder = self.folder / "work"
        self.folder.mkdir()
        self.write("t", "farside-trace 1\nranks 2\n* MPI_Barrier\n")
        self.expected = self.sweep("local").stdout

    def sweep(self, runner="slurm", env=(), ok=True, **site):
        (self.home / "site.json").write_text(json.dumps(site))
        (self.home / "log").write_text("")
        env = {"MOCK_SLURM": str(self.home), "PATH": f"{self.home}:{os.environ['PATH']}",
               **dict(env)}
        return self.farside("sweep", "--vary", "node.latency=1us,2us,3us,4us,5us", "-o", "out.csv",
                            "--runner", runner, "--", "replay", "t", env=env, ok=ok)

    def submitted(self):
        return [int(size) for size in re.findall(r"sbatch (\d+)", (self.home / "log").read_text())]

    def test_a_job_on_another_cluster_is_awaited(self):
        result = self.sweep(cluster="far", queued=True)
        self.assertEqual(result.stdout, self.expected)

    def test_the_users_filters_do_not_hide_the_job(self):
        self.assertEqual(self.sweep(env=FILTERS, queued=True).stdout, self.expected)

    def test_a_silent_controller_is_not_the_end_of_the_job(self):
        result = self.sweep(silent=True, queued=True)
        self.assertEqual(result.stdout, self.expected)
        self.assertRegex(result.stderr, "still waiting.*Socket timed out")

    def test_an_interruption_cancels_the_right_job(self):
        result = self.sweep(env=FILTERS, cluster="far", held=True, ok=False)
        self.assertIn("interrupted", result.stderr)
        self.assertFalse((self.home / "running").exists())

    def test_finished_points_outlive_a_task_that_times_out(self):
        result = self.sweep(cluster="far", timed_out=[1, 3], ok=False)
        self.assertIn("2 runs left no result", result.stderr)
        self.assertEqual(self.sweep(cluster="far").stdout, self.expected)
        self.assertEqual(self.submitted(), [2])

    def test_limits_on_arrays(self):
        tasks = "MaxArraySize = 1001\nSchedulerParameters = bf_continue,max_array_tasks=4"
        for site, sizes in [(dict(largest=3, configuration="MaxArraySize     = 3"), [3]),
                            (dict(largest=4, configuration=tasks), [4]),
                            (dict(largest=0, configuration="MaxArraySize = 0"), [0]),
                            (dict(largest=0, configuration=""), [5, 2, 1, 0]),
                            (dict(largest=2, refusal="QOSMaxSubmitJobPerUserLimit"), [5, 2])]:
            with self.subTest(site):
                self.assertEqual(self.sweep(**site).stdout, self.expected)
                self.assertEqual(self.submitted(), sizes)

    def test_another_refusal_is_final(self):
        result = self.sweep(largest=0, refusal="Invalid account", ok=False)
        self.assertIn("Invalid account", result.stderr)
        self.assertEqual(self.submitted(), [5])

    def test_what_else_sbatch_prints(self):
        self.assertIn("Slurm job 42\n", self.sweep(printed="7 hours are left\n42\nBye").stderr)
        self.assertIn("no job id", self.sweep(printed="", ok=False).stderr)


harness.main()
