"""`farside sweep` on this machine."""

import csv
import os
import signal
import subprocess
import time

import harness

EXACT = ["--set", "compute.mode=off"]
TREE = harness.SOURCE / "examples" / "fat-tree-1024.xml"


class Sweep(harness.Case):
    def rows(self):
        with open(self.folder / "out.csv") as table:
            return list(csv.DictReader(table))

    def probe(self, *options):
        """The words of a sweep over study_probe. Its log is not made until it runs."""
        self.write("input.txt", "2")
        command = ["run", *EXACT, "--set", "fs.posix=off", harness.program("study_probe")]
        return ["sweep", "-o", "out.csv", *options, "--", *command, f"{self.folder}/../{self.log}"]

    def setUp(self):
        super().setUp()
        self.log, self.folder = "log", self.folder / "my folder"
        self.folder.mkdir()

    def starts(self):
        return sorted((self.folder.parent / self.log).read_text().split())

    def test_rows_equal_single_runs(self):
        fixed = ["--platform", TREE, "--ranks-per-node", 2]
        varied = ["ranks=4,8", "tree:bw=1GBps..2GBps", "hint.cb_nodes=1,2"]
        words = [word for axis in varied for word in ("--vary", axis)]
        command = ["run", *EXACT, *fixed, harness.program("workloads"), "tile"]
        table = self.farside("sweep", *words, "-o", "out.csv", "--", *command).stdout
        rows = self.rows()
        columns = ["ranks", "tree:bw", "hint.cb_nodes", "predicted_seconds"]
        self.assertEqual(list(rows[0])[:4], columns)
        self.assertEqual((len(rows), len(table.splitlines())), (8, 9))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["out.csv"])
        for row in rows:
            (self.folder / "tile.dat").unlink(missing_ok=True)
            options = ["--set", f"tree:bw={row['tree:bw']}"]
            options += ["--hint", f"cb_nodes={row['hint.cb_nodes']}"]
            alone = self.simulate("workloads", "tile", ranks=row["ranks"], options=fixed + options)
            self.assertEqual(float(row["predicted_seconds"]), alone.summary["predicted_seconds"])

    def test_points_read_inputs_harm_nothing_and_may_fail(self):
        self.write("output.txt", "mine")
        result = self.farside(*self.probe("--vary", "ranks=4,3,1"), ok=False)
        found = [(row["predicted_seconds"], row["outcome"]) for row in self.rows()]
        self.assertEqual(found, [("8", "ok"), ("", "failed"), ("2", "ok")])
        self.assertIn("MPI_Abort with error code 7", self.rows()[1]["reason"])
        self.assertEqual([line[0] for line in result.stdout.splitlines()[1:]], ["1", "4", "3"])
        self.assertEqual((self.folder / "output.txt").read_text(), "mine")

    def test_input_limits_what_a_point_sees(self):
        self.write("other.txt", "")
        self.farside(*self.probe("--vary", "ranks=1", "--input", "other.txt"), ok=False)
        self.farside(*self.probe("--vary", "ranks=1", "--input", "input.txt"))

    def test_an_interrupted_sweep_resumes(self):
        words = self.probe("--vary", "ranks=1,2,5,6", "-j", "1")
        log, hold = self.folder.parent / "log", self.folder.parent / "log.hold"
        hold.touch()
        command = [harness.command("farside"), *words]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL) as sweep:
            while sweep.poll() is None and not (log.exists() and "5" in log.read_text()):
                time.sleep(0.02)
            os.kill(sweep.pid, signal.SIGINT)
        self.assertFalse((self.folder / "out.csv").exists())
        hold.unlink()
        self.assertIn("2 of 4 points are finished", self.farside(*words).stderr)
        self.assertEqual(self.starts(), ["1", "2", "5", "5", "6"])
        self.assertEqual([row["predicted_seconds"] for row in self.rows()], ["2", "4", "10", "12"])

    def test_ranges(self):
        values = r"1..3,10..30+10,512KiB..2MiBx2,a\,b"
        self.farside(*self.probe("--vary", f"hint.x={values}"))
        expected = ["1", "2", "3", "10", "20", "30", "512KiB", "1024KiB", "2048KiB", "a,b"]
        self.assertEqual([row["hint.x"] for row in self.rows()], expected)

    def test_mistakes_are_refused_before_any_run(self):
        cases = [
            (["fs.stripe_cuont=1"], 'did you mean "fs.stripe_count"?'),
            (["fs.target_bandwidth=1GB"], "not a bandwidth"),
            (["cb_nodes=1,2"], "hint.cb_nodes"),
            (["ranks=8..1"], "never reaches its end"),
            (["ranks=1,1"], "twice"),
            (["ranks=1..1e12"], "limit of 100000"),
            (["ranks=1..1000", "hint.x=1..1000"], "limit of 100000"),
        ]
        for axes, told in cases:
            words = [word for axis in axes for word in ("--vary", axis)]
            self.assertIn(told, self.farside(*self.probe(*words), ok=False).stderr)
        self.assertFalse((self.folder.parent / self.log).exists())

    def test_text_stays_text(self):
        axes = ["--vary", "ranks=1,2", "--vary", "hint.x==1+1,<script>"]
        self.farside(*self.probe(*axes, "--report", "out.html"))
        self.assertEqual(self.rows()[0]["hint.x"], "'=1+1")
        page = (self.folder / "out.html").read_text()
        self.assertNotIn("<script>", page)
        for part in ("&lt;script&gt;", "Fastest: 2 s", "<svg", "class='heat'"):
            self.assertIn(part, page)


harness.main()
