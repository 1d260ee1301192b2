"""SMPI's command line."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import harness

HERE = Path(__file__).resolve().parent
PLATFORM = ["-platform", HERE / "hosts.xml"]
NO_COMPUTING = "--cfg=smpi/simulate-computation:no"


class Smpirun(harness.Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.mkdtemp(prefix="farside-test-")
        cls.addClassCleanup(shutil.rmtree, folder)
        cls.hello = Path(folder) / "hello"
        subprocess.run(["mpicc.mpich", HERE / "hello.c", "-o", cls.hello], check=True)

    def smpirun(self, *words, **how):
        return self.execute(harness.command("smpirun"), *words, **how)

    def printed(self, *words):
        return sorted(self.smpirun(*words).stdout.splitlines())

    def hosts(self, *words):
        return [line.split()[1] for line in self.printed(*PLATFORM, *words, self.hello)]

    def seconds(self, *words):
        run = self.smpirun("-np", 2, NO_COMPUTING, "--cfg=smpi/display-timing:yes", *words)
        return float(re.search(r"Simulated time: (\S+) seconds\.", run.stderr)[1])

    def test_hosts_in_lexical_order_without_a_hostfile(self):
        self.assertEqual(self.hosts("-np", 4), ["h10", "h2", "zed", "h10"])

    def test_hostfile_slots(self):
        hostfile = self.write("my hosts", "zed:2\n\nh2\n")
        self.assertEqual(self.hosts("-hostfile", hostfile), ["zed", "zed", "h2"])
        self.assertEqual(self.hosts("-n", 4, "-machinefile", hostfile), ["zed", "zed", "h2", "zed"])

    def test_map(self):
        run = self.smpirun("-np", 2, "-map", *PLATFORM, self.hello)
        self.assertRegex(run.stderr, r"rank 1\]? -> h2")

    def test_arguments_stay_whole_and_simgrids_are_taken_out(self):
        words = ["a b", NO_COMPUTING, "-np", "--log=root.thres:critical", "'"]
        run = self.smpirun("-np", 1, *PLATFORM, self.hello, *words)
        self.assertEqual((run.stdout, run.stderr), ("0 h10 1 [a b] [-np] [']\n", ""))

    def test_factors_take_effect_and_the_last_key_wins(self):
        plain = self.seconds(*PLATFORM, self.hello)
        self.assert_close(plain, 1e-3, 0.05)
        slowed = self.seconds(*PLATFORM, "--cfg=smpi/bw-factor:0:0.1", self.hello,
                              "--cfg=smpi/bw_factor:0:1;1000:0.5,smpi/lat-factor:0:1")
        self.assert_close(slowed - plain, 1e-3, 0.01)

    def test_links_of_the_built_in_platform(self):
        links = ["-bandwidth", "1MBps", "-latency", "1us", "--ranks-per-node", 1]
        self.assert_close(self.seconds(*links, self.hello), 1, 0.01)

    def test_unknown_keys_and_flags_get_a_suggestion(self):
        run = self.smpirun("--cfg=smpi/host-sped:1Gf", self.hello, ok=False)
        self.assertIn("smpi/host-speed", run.stderr)
        self.assertIn("-platform", self.smpirun("-platfrom", "x", self.hello, ok=False).stderr)

    def test_bad_command_lines(self):
        for words, cause in [(["-np"], "needs a value"), (["-np", "two", "x"], "whole number"),
                             (["-np", 0, "x"], "1 or more"), (["-np", 2], "no program"),
                             (["--cfg=tracing", "x"], "KEY:VALUE")]:
            with self.subTest(words):
                self.assertIn(cause, self.smpirun(*words, ok=False).stderr)

    def test_no_privatize(self):
        printed = self.printed("-np", 3, "-no-privatize", *PLATFORM, self.hello)
        self.assertEqual(sorted(line.split()[2] for line in printed), ["1", "2", "3"])

    def test_a_ranks_status_becomes_the_commands(self):
        run = self.smpirun("-np", 2, self.hello, env={"FAIL": "1"}, ok=False)
        self.assertEqual(run.returncode, 5)
        self.assertIn("Execution failed with code 5.", run.stderr)

    def test_wrapper(self):
        run = self.smpirun("-np", 2, "-wrapper", "env 'FAIL=by wrapper'", self.hello, ok=False)
        self.assertEqual(run.returncode, 5)

    def test_paje_trace(self):
        self.smpirun("-np", 2, "-trace", "-tmpdir", ".", *PLATFORM, self.hello)
        self.assertIn("PMPI_Send", (self.folder / "smpi_simgrid.trace").read_text())
        self.assertEqual(len(list(self.folder.iterdir())), 1)

    def test_a_time_independent_trace_replays(self):
        live = self.seconds("-trace-ti", "-trace-file", "my index", *PLATFORM, self.hello)
        run = self.smpirun("-np", 2, *PLATFORM, "-replay", "my index")
        self.assert_close(float(re.search(r"Simulation time (\S+)", run.stderr)[1]), live, 0.01)


if __name__ == "__main__":
    harness.main()
