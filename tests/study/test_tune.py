"""`farside tune` against an exhaustive sweep."""

import csv
import json
import re
import subprocess
import time

import harness

LUSTRE = {"compute.mode": "off", "io.data": "discard", "fs.type": "lustre", "fs.targets": 16}
CHECKPOINT = [harness.program("measured"), "checkpoint", 64, 4, 4, 4, "out.dat"]
COMMAND = ["run", "-n", 64, "--ranks-per-node", 4, *harness.set_options(LUSTRE), *CHECKPOINT]
AXES = [
    "hint.striping_factor=1..16x2",
    "hint.striping_unit=262144..16777216x4",
    "hint.cb_nodes=1..16x2",
    "hint.cb_buffer_size=4194304,16777216",
    "hint.romio_cb_write=enable",
]
TWO_FILE_SYSTEMS = """<?xml version="1.0"?>
<platform version="4.1"><zone id="world" routing="Full">
  <cluster id="c" prefix="n" suffix="" radical="0-3" speed="1Gf" core="4" bw="10GBps" lat="1us"/>
  <zone id="a" routing="None">
    <prop id="fs.mount" value="/a"/><prop id="fs.type" value="lustre"/>
  </zone>
  <zone id="b" routing="None">
    <prop id="fs.mount" value="/b"/><prop id="fs.type" value="lustre"/>
    <prop id="fs.targets" value="8"/>
  </zone>
</zone></platform>
"""


class Tune(harness.Case):
    def test_an_input_that_changes_meanwhile_gives_the_advice_for_the_new_one(self):
        self.write("edge", "32")
        script = f"exec {harness.program('measured')} checkpoint $(cat edge) 2 2 2 out.dat"
        words = ["tune", "--budget", "12", "-j", "1", "-o", "hints", "--", "run", "-n", "8",
                 "--ranks-per-node", "1", *harness.set_options(LUSTRE), "sh", "-c", script]
        with subprocess.Popen([harness.command("farside"), *words], cwd=self.folder, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tuning:
            while tuning.poll() is None and len(list(self.folder.glob("hints.*/*/result"))) < 2:
                time.sleep(0.005)
            self.write("edge", "64")
            advice, told = tuning.communicate()
        self.assertEqual(tuning.returncode, 0, told)
        self.assertIn("edge has changed", told)
        self.assertEqual(advice, self.farside(*words).stdout)

    def test_it_matches_an_exhaustive_sweep_in_a_fifth_of_the_runs(self):
        words = [word for axis in AXES for word in ("--vary", axis)]
        self.farside("sweep", *words, "-o", "all.csv", "--", *COMMAND)
        with open(self.folder / "all.csv") as table:
            times = [float(row["predicted_seconds"]) for row in csv.DictReader(table)]

        advice = self.farside("tune", "-o", "hints", "--", *COMMAND).stdout
        self.assertLessEqual(int(re.search(r"best of (\d+) runs", advice)[1]), len(times) / 5)
        hints = dict(line.split() for line in (self.folder / "hints").read_text().splitlines())
        self.assertIn(f"lfs setstripe -c {hints['striping_factor']} -S ", advice)
        tuned = self.farside(*COMMAND, env={"ROMIO_HINTS": "hints"}).stdout
        self.assertLessEqual(float(tuned.split("time=")[1]), 1.05 * min(times))

        shown = self.mpich("study_hints", env={"ROMIO_HINTS": "hints"}).stdout.splitlines()
        for key in {"striping_unit", "romio_cb_write", "cb_buffer_size"} & set(hints):
            self.assertIn(f"{key} {hints[key]}", shown)

    def tuned(self, settings):
        """The advice for a poor start, and its hints, none of which a run with them ignores."""
        command = ["run", "-n", 16, "--ranks-per-node", 4,
                   *harness.set_options({**LUSTRE, **settings}),
                   harness.program("measured"), "checkpoint", 64, 4, 2, 2, "out.dat"]
        self.write("poor", "cb_buffer_size 65536\n")
        advice = self.farside("tune", "-o", "hints", "--budget", 12, "--", *command,
                              env={"ROMIO_HINTS": "poor"}).stdout
        self.farside("run", "--summary", "s.json", *command[1:], env={"ROMIO_HINTS": "hints"})
        summary = json.loads((self.folder / "s.json").read_text())
        self.assertEqual(summary["io"]["ignored_hints"], [])
        return advice, dict(map(str.split, (self.folder / "hints").read_text().splitlines()))

    def test_it_offers_only_what_the_driver_obeys(self):
        stripes = {"striping_factor", "striping_unit"}
        buffering = {"romio_cb_write", "romio_cb_read"}
        _, hints = self.tuned({"fs.type": "gpfs"})
        self.assertEqual(set(hints), buffering | {"cb_buffer_size"})
        _, hints = self.tuned({})
        self.assertIn("cb_nodes", hints)
        self.assertNotIn("cb_buffer_size", hints)
        advice, hints = self.tuned({"mpi.library": "openmpi"})
        self.assertEqual(set(hints), stripes | {"cb_nodes", "cb_buffer_size"})
        self.assertIn(f"OMPI_MCA_io_ompio_num_aggregators={hints['cb_nodes']} ", advice)
        advice, hints = self.tuned({"mpi.library": "cray"})
        self.assertEqual(set(hints), stripes | buffering | {"cray_cb_nodes_multiplier",
                                                            "cray_cb_write_lock_mode"})
        entries = ":".join(f"{key}={value}" for key, value in hints.items())
        self.assertIn(f"export MPICH_MPIIO_HINTS='*:{entries}'\n", advice)

    def advice(self, *options, script=""):
        """For a checkpoint and a log, from a poor start."""
        self.write("poor", "romio_cb_write disable\n")
        (self.folder / "logs").mkdir(exist_ok=True)
        job = (f"{script}\n{harness.program('measured')} checkpoint 64 4 2 2 out.dat\n"
               f"{harness.program('storage_script')} open:logs/a write:4096:1:4096:4096")
        return self.farside("tune", "-o", "hints", "--budget", 3, "--keep", "--", "run", "-n", 16,
                            "--ranks-per-node", 4, "--set=compute.mode=off",
                            "--set=io.data=discard", *options, "sh", "-ec", job,
                            env={"ROMIO_HINTS": "poor"}).stdout

    def test_it_leaves_alone_the_layouts_that_it_did_not_vary(self):
        advice = self.advice("--platform=fat-tree-lustre", script="lfs setstripe -c 3 logs")
        self.assertIn("striping_factor ", advice)
        self.assertIn("1 file kept the layout of a folder", advice)
        self.assertNotIn("lfs setstripe", advice)

    def test_it_offers_no_stripes_that_changed_no_file(self):
        advice = self.advice("--platform=fat-tree-lustre", "--set=fs.layouts=-c 3", script=(
            "export MPICH_MPIIO_HINTS='*:striping_factor=2:striping_unit=1048576'"))
        self.assertIn("romio_cb_write enable\n", advice)
        self.assertNotRegex(advice, "striping_|lfs setstripe")

    def test_it_restripes_the_busiest_file_system_and_no_other(self):
        self.write("two.xml", TWO_FILE_SYSTEMS)
        self.advice("--platform=two.xml", "--set=fs.map=.=/b,logs=/a")
        runs = [json.loads(path.read_text())["file_systems"]
                for path in self.folder.glob("hints.points/*/summary.json")]
        counts = {mount: {layout["layout"].split()[1] for run in runs for each in run
                          if each["mount"] == mount for layout in each["layouts"]}
                  for mount in ("/a", "/b")}
        self.assertEqual(counts["/a"], {"1"})
        self.assertIn("8", counts["/b"])

    def test_a_program_without_mpi_io_is_refused(self):
        command = ["run", "-n", 2, harness.program("workloads"), "halo"]
        result = self.farside("tune", "-o", "hints", "--", *command, ok=False)
        self.assertIn("no data with MPI-IO", result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])


harness.main()
