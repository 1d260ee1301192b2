"""The critical path, and each finding with its cure."""

import json
import shlex

import harness

LUSTRE = {"fs.type": "lustre", "fs.targets": 8, "io.data": "discard"}
HABITS = {
    "small_requests": LUSTRE,
    "misaligned_requests": LUSTRE,
    "lock_ping_pong": LUSTRE,
    "idle_targets": LUSTRE,
    "few_aggregators": LUSTRE,
    "read_modify_write": LUSTRE,
    "many_files": {"fs.type": "lustre"},
    "hot_target": {},
    "flush_per_operation": {},
    "progress_waits": {"rma.progress": "target"},
}
APART = ["--ranks-per-node", 1]


class Findings(harness.Case):
    def habit(self, name, form):
        how = dict(ranks=8, options=APART, settings=HABITS[name])
        return self.simulate("report_habits", name, form, **how)

    def test_each_finding_goes_when_its_cause_is_mended(self):
        for name in HABITS:
            with self.subTest(name):
                bad, mended = (self.habit(name, form).summary for form in ("bad", "mended"))
                self.assertIn(name, [finding["id"] for finding in bad["findings"]])
                self.assertNotIn(name, [finding["id"] for finding in mended["findings"]])
                self.assertLess(mended["predicted_seconds"], bad["predicted_seconds"])

    def test_the_suggested_command_runs_and_helps(self):
        for name in ("few_aggregators", "progress_waits"):
            result = self.habit(name, "bad")
            step = result.summary["next_step"]
            self.assertIn(f"finding: {step['evidence']}; try {step['options']}", result.stderr)
            _, verb, *words = shlex.split(step["command"])
            self.assertNotIn(step["evidence"], self.farside(verb, *words).stderr)

    def test_a_run_that_did_not_end_well_gets_no_advice(self):
        for ending in ("", "0 MPI_Recv source=1", "0 MPI_Abort errorcode=3", "* exit status=1"):
            records = ["* posix_open path=f file=3 flags=1", "* posix_write file=3 bytes=1e8"]
            self.write("t.txt", "\n".join(["farside-trace 1", "ranks 2", *records, ending, ""]))
            told = self.farside("replay", "t.txt", "--set", "fs.type=lustre", "--summary", "s.json",
                                ok=not ending).stderr
            summary = json.loads((self.folder / "s.json").read_text())
            advice = ["next_step" in summary, bool(summary["findings"]), "finding:" in told]
            self.assertEqual(advice, [not ending] * 3)

    def test_the_path_adds_up_to_the_predicted_time(self):
        for model in ("queue", "flow"):
            for mode in ("halo", "gups", "counter", "bulk", "tile", "alltoall"):
                settings = {"network.model": model}
                how = dict(ranks=6, options=["--ranks-per-node", 2], settings=settings)
                summary = self.simulate("workloads", mode, 8, **how).summary
                path, whole = summary["critical_path"], summary["predicted_seconds"]
                self.assert_close(sum(path["seconds_by_cause"].values()), whole, 1e-12)
                self.assert_close(sum(line["seconds"] for line in path["lines"]), whole, 1e-12)
                self.assertRegex(path["lines"][0]["line"], r"^workloads\.c:\d+$")

    def test_the_path_follows_the_late_rank(self):
        result = self.simulate("sim_endings", "late", ranks=3)
        self.assertEqual(result.summary["critical_path"]["seconds_by_cause"]["compute"], 4)
        self.assertIn("bound: compute, 100% of the critical path", result.stderr)


harness.main()
