"""A rank's child processes: their file calls, sleeps and computing take simulated time."""

import csv
import json
import shlex
import sys

import harness

MIB = 2**20
BANDWIDTH = 1e6  # of the default file system's one target, which has no cache
SLOW = {"fs.target_bandwidth": "1MBps",
        "fs.untimed": f"/dev,/etc,/proc,/sys,/usr,{sys.prefix},{sys.base_prefix}"}
WRITE = "dd if=/dev/zero of=copy bs=1M count=2 status=none"
PLATFORM = """<platform version="4.1">
  <cluster id="one" prefix="n" suffix="" radical="0" speed="2Gf" bw="1GBps" lat="1us"/>
</platform>"""


def python(text):
    return f"{sys.executable} -S -c {shlex.quote(text)}"


class Children(harness.Case):
    def setUp(self):
        super().setUp()
        (self.folder / "big").write_bytes(b"x" * 2 * MIB)

    def child(self, command, way="system", ranks=1, settings=None, **how):
        run = self.simulate("posix_children", way, command, ranks=ranks,
                            settings={**SLOW, **(settings or {})}, **how)
        run.seconds = [float(line.split()[1]) for line in sorted(run.stdout.splitlines())]
        return run

    def assert_moves(self, run, read, written):
        (system,) = run.summary["file_systems"]
        self.assertEqual((system["bytes_read"], system["bytes_written"]), (read, written))
        self.assert_close(run.summary["predicted_seconds"], (read + written) / BANDWIDTH, 0.03)

    def test_every_way_to_start_and_wait(self):
        for way in "system", "popen", "spawn", "vfork", "fork", "handler":
            with self.subTest(way):
                run = self.child(WRITE, way)
                self.assert_moves(run, 0, 2 * MIB)
                self.assertEqual(run.seconds, [round(run.summary["predicted_seconds"], 9)])
        self.assert_moves(self.simulate("posix_command", WRITE, ranks=1, settings=SLOW), 0, 2 * MIB)

    def test_every_way_to_move_data(self):
        commands = [
            "cp big copy", "cat big | cat >copy", "(cat <big) >>appended", "cp big a && mv a copy",
            python("import shutil; shutil.copyfile('big', 'copy')"),
            python("import subprocess; subprocess.run(['cp', 'big', 'copy'])"),
            python("import tempfile as t; t.TemporaryFile(dir='.')"
                   ".write(open('big', 'rb').read())"),
            python("import mmap, os; data = mmap.mmap(os.open('big', 0), 0, prot=1)\n"
                   "os.pwrite(os.open('copy', os.O_WRONLY), data, 7)")]
        for settings in {}, {"io.data": "discard"}:
            for command in commands:
                with self.subTest(command, **settings):
                    self.assert_moves(self.child(command, settings=settings), 2 * MIB, 2 * MIB)

    def test_it_costs_what_the_ranks_own_calls_do(self):
        """On Lustre, where that depends on caches, flags and each request's place."""
        lustre = {"fs.type": "lustre"}
        own = self.simulate("storage_script", "open:own", f"write:{MIB}:8:0:{2 * MIB}", "sync",
                            "close", ranks=1, settings={**SLOW, **lustre})
        script = ("import os; fd = os.open('copy', os.O_CREAT | os.O_WRONLY)\n"
                  f"for i in range(8): os.pwrite(fd, bytes({MIB}), i * {2 * MIB})\nos.fsync(fd)")
        run = self.child(python(script), settings=lustre, options=["--accesses", "calls.csv"])
        self.assert_close(run.seconds[0], own.summary["predicted_seconds"], 0.001)
        with open(self.folder / "calls.csv") as table:
            offsets = [int(row["offset"]) for row in csv.DictReader(table) if row["op"] == "write"]
        self.assertEqual(offsets, [i * 2 * MIB for i in range(8)])

    def test_metadata(self):
        def requests(count):
            run = self.child(f"mkdir d; cd d; touch $(seq {count}); rm -r ../d")
            return run.summary["file_systems"][0]["metadata_creates"]
        self.assertEqual(requests(30) - requests(10), 20)

    def test_a_static_child(self):
        self.write("main.c", '#include <stdio.h>\nstatic char data[2 << 20];\n'
                             'int main(void) { fwrite(data, 1, sizeof data, fopen("f", "w")); }')
        self.execute("gcc", "-static", "main.c", "-o", "static")
        self.assert_moves(self.child("env -i ./static"), 0, 2 * MIB)

    def test_each_rank_pays_for_its_own(self):
        seconds = self.child("sleep 0.05", "odd", ranks=4).seconds
        self.assertEqual([round(each, 2) for each in seconds], [0, 0.05, 0, 0.05])

    def test_a_child_uses_its_ranks_node(self):
        def seconds(kind):
            return self.child(WRITE + " conv=fsync", ranks=2, settings={"fs.type": kind},
                              options=["--ranks-per-node", 1]).summary["predicted_seconds"]
        self.assert_close(seconds("local"), 2 * MIB / BANDWIDTH, 0.03)
        self.assert_close(seconds("nfs"), 4 * MIB / BANDWIDTH, 0.03)

    def test_computing_counts_only_when_it_is_measured(self):
        busy = python("import os\nwhile os.times().user < 0.3: sum(range(99999))")
        settings = {"compute.mode": "measured", "compute.host_speed": "1Gf"}
        platform = self.write("one.xml", PLATFORM)
        run = self.child(busy, settings=settings, options=["--platform", platform])
        self.assert_close(run.seconds[0], 0.33 / 2, 0.15)
        self.assertLess(self.child(busy).seconds[0], 0.01)

    def test_polling_for_a_child_does_not_run_ahead_of_it(self):
        self.assert_close(self.child("sleep 0.5", "polling").seconds[0], 0.5, 0.01)

    def test_what_is_not_timed(self):
        for settings in {"rank.time_children": "off"}, {"fs.posix": "off"}:
            self.assertLess(self.child(WRITE, settings=settings).seconds[0], 0.01, settings)
        run = [harness.command("farside"), "run", "--summary", "s.json",
               harness.program("posix_children"), "system", "head -c 1M /dev/zero"]
        self.execute("sh", "-c", '"$@" >log', "sh", *run)
        systems = json.loads((self.folder / "s.json").read_text())["file_systems"]
        self.assertEqual(sum(system["bytes_written"] for system in systems), 0)

    def test_it_repeats_and_replays(self):
        command = "cp big one & cp big two & wait; mv one two; rm two"
        traces = []
        for _ in range(2):
            run = self.child(command, options=["--trace", "t"])
            traces.append((self.folder / "t").read_bytes())
        self.assertEqual(traces[0], traces[1])
        self.assert_moves(run, 4 * MIB, 4 * MIB)
        self.farside("replay", "--summary", "again.json", "t")
        again = json.loads((self.folder / "again.json").read_text())
        self.assertEqual(again["predicted_seconds"], run.summary["predicted_seconds"])

    def test_in_a_sweep(self):
        self.farside("sweep", "--vary", "fs.target_bandwidth=1MBps,2MBps", "-o", "o.csv", "--",
                     "run", harness.program("posix_children"), "system", "cp big copy")
        with open(self.folder / "o.csv") as table:
            for row, bandwidth in zip(csv.DictReader(table), (1e6, 2e6), strict=True):
                self.assert_close(float(row["io_seconds"]), 4 * MIB / bandwidth, 0.03)

    def test_a_child_that_finds_the_host_full(self):
        self.execute("mkfifo", "over")
        background = (f"({WRITE}; echo >done) >/dev/null 2>&1 & exec >/dev/null 2>&1; "
                      "until [ -e done ]; do :; done; echo >over")
        for command in WRITE, "cp big copy", background:
            run = self.child(f"ulimit -f 1000; {command}", ok=False)
            self.assertEqual(run.summary["outcome"], "failed")
            self.assertRegex(run.summary["error"], "the host has no room for copy")
        self.execute("cat", "over", timeout=60)  # the loop outlasts the run, and needs the folder

    def test_a_child_may_outlast_the_run(self):
        self.execute("mkfifo", "go", "reply")
        self.child("(read _ <go; cat big >copy; echo $? >reply) >/dev/null 2>&1 &")
        self.assertEqual(self.execute("sh", "-c", "echo >go; cat reply").stdout, "0\n")
        self.assertEqual((self.folder / "copy").stat().st_size, 2 * MIB)

    def test_calls_that_cost_nothing_do_not_stop_a_child(self):
        """The kernel counts each stop as a switch."""
        script = ("import os, resource\nfor _ in range(5000): os.getppid()\n"
                  "assert resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw < 5000")
        self.child(python(script))

    def test_under_another_tracer_it_says_so(self):
        run = self.execute("strace", "-fo", "/dev/null", harness.command("farside"), "run",
                           harness.program("posix_children"), "system", "cp big copy")
        self.assertIn("child processes take no simulated time", run.stderr)
        self.assertEqual((self.folder / "copy").stat().st_size, 2 * MIB)


harness.main()
