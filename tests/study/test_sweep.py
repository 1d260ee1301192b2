"""`farside sweep` on this machine."""

import contextlib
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
        """The words of a sweep over study_probe."""
        command = ["run", *EXACT, "--set", "fs.posix=off", harness.program("study_probe")]
        return ["sweep", "-o", "out.csv", *options, "--", *command, f"{self.folder}/../{self.log}"]

    def setUp(self):
        super().setUp()
        self.log, self.folder = "log", self.folder / "my folder"
        self.folder.mkdir()
        self.write("input.txt", "2")
        # A point can change no file, so it tells of its start through a pipe.
        os.mkfifo(self.folder.parent / self.log)
        self.pipe = os.open(self.folder.parent / self.log, os.O_RDWR | os.O_NONBLOCK)
        self.addCleanup(os.close, self.pipe)
        self.told = b""

    def starts(self):
        with contextlib.suppress(BlockingIOError):
            self.told += os.read(self.pipe, 4096)
        return sorted(self.told.decode().split())

    def seconds(self):
        return [row["predicted_seconds"] for row in self.rows()]

    def interrupt(self):
        """Stops a sweep in the third of its four points. Returns its words."""
        words = self.probe("--vary", "ranks=1,2,5,6", "-j", "1")
        hold = self.folder.parent / "log.hold"
        hold.touch()
        command = [harness.command("farside"), *words]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL) as sweep:
            while sweep.poll() is None and "5" not in self.starts():
                time.sleep(0.02)
            os.kill(sweep.pid, signal.SIGINT)
        self.assertFalse((self.folder / "out.csv").exists())
        hold.unlink()
        return words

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
        self.assertEqual(sorted(os.listdir(self.folder)), ["input.txt", "out.csv"])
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

    def test_a_sweep_that_resumes_with_keep_has_the_files_of_all_points(self):
        verb, *words = self.interrupt()
        self.farside(verb, "--keep", *words)
        self.assertEqual(len(list(self.folder.glob("*.points/*/files"))), 4)

    def test_an_interrupted_sweep_resumes(self):
        words = self.interrupt()
        another_login = {"SSH_CONNECTION": "new", "OLDPWD": "/", "SLURM_JOB_ID": "7"}
        self.assertIn("2 of 4 points are finished", self.farside(*words, env=another_login).stderr)
        self.assertEqual(self.starts(), ["1", "2", "5", "5", "6"])
        self.assertEqual(self.seconds(), ["2", "4", "10", "12"])

    def test_points_that_read_a_changed_file_run_again(self):
        words = self.interrupt()
        before = (self.folder / "input.txt").stat()
        os.utime(self.write("input.txt", "3"), ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertIn("input.txt has changed", self.farside(*words).stderr)
        self.assertEqual(self.seconds(), ["3", "6", "15", "18"])

    def test_points_run_again_in_a_changed_environment(self):
        self.farside(*self.interrupt(), env={"PROBLEM_SIZE": "large"})
        self.assertEqual(self.starts(), ["1", "1", "2", "2", "5", "5", "6"])

    def test_a_change_during_the_sweep_mixes_no_rows(self):
        words = self.probe("--vary", "ranks=1,5,6", "-j", "1")
        hold = self.folder.parent / "log.hold"
        hold.touch()
        command = [harness.command("farside"), *words]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL,
                              stdout=subprocess.DEVNULL) as sweep:
            while sweep.poll() is None and "5" not in self.starts():
                time.sleep(0.02)
            self.write("input.txt", "10")
            hold.unlink()
        self.assertEqual(self.seconds(), ["10", "50", "60"])

    def test_the_output_is_no_file_that_a_point_reads(self):
        words = self.probe("--vary", "ranks=1")
        words[words.index("out.csv")] = "input.txt"
        self.assertIn("input.txt", self.farside(*words, ok=False).stderr)
        self.assertEqual((self.folder / "input.txt").read_text(), "2")

    def test_keep_has_each_points_files(self):
        self.farside(*self.probe("--vary", "ranks=1,2", "--keep"))
        kept = [path.read_text() for path in self.folder.glob("out.csv.points/*/files/*")]
        self.assertEqual(kept, ["overwritten\n"] * 2)
        self.assertFalse((self.folder / "output.txt").exists())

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
        self.assertEqual(self.starts(), [])

    def test_text_stays_text(self):
        axes = ["--vary", "ranks=1,2", "--vary", "hint.x==1+1,<script>"]
        self.farside(*self.probe(*axes, "--report", "out.html"))
        self.assertEqual(self.rows()[0]["hint.x"], "'=1+1")
        page = (self.folder / "out.html").read_text()
        self.assertNotIn("<script>", page)
        for part in ("&lt;script&gt;", "Fastest: 2 s", "<svg", "class='heat'"):
            self.assertIn(part, page)


class InheritedHints(harness.Case):
    def test_a_parent_after_a_link_is_the_parent_of_its_target(self):
        (self.folder / "far" / "below").mkdir(parents=True)
        (self.folder / "link").symlink_to("far/below")
        (self.folder / "far" / "hints").write_text("cb_buffer_size 2097152\n")
        (self.folder / "hints").write_text("cb_buffer_size 1048576\n")
        self.farside("sweep", "--keep", "--vary", "compute.mode=off", "-o", "all.csv", "--",
                     "run", "-n", 1, harness.program("study_hints"),
                     env={"ROMIO_HINTS": "link/../hints"})
        (printed,) = self.folder.glob("*.points/*/stdout")
        self.assertIn("cb_buffer_size 2097152", printed.read_text().splitlines())


harness.main()
