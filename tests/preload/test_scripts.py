"""A script that runs several MPI programs: the whole is judged, and each keeps its outputs."""

import csv
import json

import harness

MIB = 2**20
SCRIPT = harness.program("storage_script")
NAMES = harness.program("overlay_names")
SETTINGS = ["--set", "compute.mode=off", "--set", "fs.target_bandwidth=1MBps"]


def writing(name, mebibytes):
    return f"{SCRIPT} open:{name} write:{MIB}:{mebibytes}:0:{MIB} close"


class Scripts(harness.Case):
    def run_script(self, script, *options, **how):
        result = self.farside("run", *SETTINGS, "--summary", "s.json", *options, "sh", "-c", script,
                              **how)
        result.summary = json.loads((self.folder / "s.json").read_text())
        return result

    def test_programs_in_turn_add_up(self):
        run = self.run_script(f"{writing('a', 3)}; {NAMES} write b; {writing('c', 1)}")
        whole, parts = run.summary, run.summary["programs"]
        seconds = [part["predicted_seconds"] for part in parts]
        self.assertEqual([round(each * 1e6 / MIB) for each in seconds], [3, 1, 1])
        own = whole["script_seconds"]  # the shell asks about its folder first
        self.assertLess(own, 1e-3)
        self.assertIn("for the 3 MPI programs of sh", run.stderr)
        for total in (whole["predicted_seconds"], whole["durable_seconds"],
                      whole["jobs"][2]["end_seconds"], sum(whole["time_split_seconds"].values()),
                      sum(whole["critical_path"]["seconds_by_cause"].values())):
            self.assert_close(total, own + sum(seconds))
        self.assert_close(whole["jobs"][1]["start_seconds"], own + seconds[0])
        self.assertEqual((whole["format"], whole["ranks"], whole["bound"]), (1, 1, "storage"))
        self.assertEqual(whole["calls"]["MPI_Init"]["count"], 3)
        self.assertEqual(whole["io"]["bytes_written"], MIB)
        (system,) = whole["file_systems"]
        self.assertEqual((system["bytes_written"], system["targets"]), (5 * MIB, 1))
        self.assert_close(system["busiest_target_fraction"], 1, 0.01)
        for part in parts:
            self.assertLessEqual(set(part), set(whole))

    def test_counts_add_up_and_peaks_do_not(self):
        gets = f"{harness.program('p2p_loops')} register get 10 -1"
        whole = self.run_script(f"{gets}; {gets}", "-n", 2).summary
        rma, single = whole["rma"], whole["programs"][0]["rma"]
        self.assertEqual(rma["hottest_targets"], [{"rank": 1, "operations": 20, "bytes": 160}])
        self.assertEqual(rma["peak_window_bytes"], single["peak_window_bytes"])

    def test_programs_side_by_side_take_the_longer_time(self):
        """Each is held in its child until the other has begun."""
        self.execute("mkfifo", "pipe")
        run = self.run_script(f"{NAMES} shell 'echo >pipe' & {NAMES} shell 'cat pipe'; wait; "
                              + writing("a", 1), "--set", "compute.mode=measured")
        whole = run.summary
        one, other, last = (part["predicted_seconds"] for part in whole["programs"])
        starts = [job["start_seconds"] for job in whole["jobs"]]
        between = starts[2] - max(starts[0] + one, starts[1] + other)
        self.assertTrue(0 <= between <= whole["script_seconds"], between)
        self.assertLess(max(starts[:2]), 0.5)
        self.assertGreater(min(one, other), 0)
        after = whole["predicted_seconds"] - starts[2] - last
        self.assertTrue(-1e-9 <= after <= whole["script_seconds"], after)
        self.assert_close(sum(whole["time_split_seconds"].values()), whole["predicted_seconds"])

    def test_every_program_keeps_its_outputs(self):
        outputs = ["--trace", "t", "--report", "r.html", "--accesses", "a.csv"]
        stale = self.folder / "t.programs" / "2-t"
        for options in [], ["--set", "io.data=discard"]:
            self.execute("rm", "-rf", "t.programs", "r.html.programs", "a.csv.programs")
            script = "; ".join(writing(f"file-{size}", size) for size in (1, 2, 3))
            parts = self.run_script(script, *outputs, *options).summary["programs"]
            for number, part in enumerate(parts, 1):
                trace, report, accesses = (
                    self.folder / (name if number == 3 else f"{name}.programs/{number}-{name}")
                    for name in outputs[1::2])
                self.farside("replay", "--summary", "again.json", trace)
                again = json.loads((self.folder / "again.json").read_text())
                self.assertEqual(again["predicted_seconds"], part["predicted_seconds"])
                self.assertIn(f"file-{number}", report.read_text())
                self.assertIn(f"file-{number}", accesses.read_text())
        self.run_script(f"{writing('a', 1)}; {writing('b', 1)}", *outputs)
        self.assertFalse(stale.exists())

    def test_a_script_may_take_each_programs_outputs_itself(self):
        script = f"{writing('a', 1)}; mv t first; cp s.json first.json; {writing('b', 2)}"
        run = self.run_script(script, "--trace", "t")
        self.assertEqual(json.loads((self.folder / "first.json").read_text()),
                         run.summary["programs"][0])
        self.assertFalse((self.folder / "t.programs").exists())

    def test_an_earlier_failure_is_the_outcome(self):
        whole = self.run_script(f"{NAMES} read absent; {writing('a', 1)}").summary
        self.assertEqual((whole["outcome"], whole["findings"]), ("failed", []))
        self.assertEqual(whole["error"], whole["programs"][0]["error"])
        whole = self.run_script(f"PMI_SIZE=2 {writing('a', 1)}; {writing('a', 1)}").summary
        self.assertEqual((whole["outcome"], len(whole["programs"])), ("failed", 1))

    def test_a_sweep_judges_the_whole(self):
        self.farside("sweep", "--vary", "fs.target_bandwidth=1MBps,2MBps", "-o", "o.csv", "--",
                     "run", "sh", "-c", f"{writing('a', 3)} && {writing('b', 1)}")
        with open(self.folder / "o.csv") as table:
            for row, bandwidth in zip(csv.DictReader(table), (1e6, 2e6), strict=True):
                self.assert_close(float(row["predicted_seconds"]), 4 * MIB / bandwidth, 0.01)

    def test_tune_finds_the_io_of_an_earlier_program(self):
        self.farside("tune", "--budget", 4, "-o", "hints", "--", "run", "-n", 4, *SETTINGS, "--set",
                     "fs.type=lustre", "sh", "-c", f"{NAMES} write a && {NAMES} find b")
        self.assertRegex((self.folder / "hints").read_text(), r"striping_factor (?!1\n)")


harness.main()
