"""Each option of IOR and OSU that changes what was measured is modelled or refused."""

import csv
import re

import harness

MIB = 1 << 20
# Each task has a target to itself, and only these three costs count.
COPY, TARGET, LATENCY = 1e9, 1e8, 5e-3
STORAGE = {"fs.stripe_count": 1, "fs.process_bandwidth": COPY, "fs.target_bandwidth": TARGET,
           "fs.target_latency": LATENCY}
BYTES, CALLS = 64 * MIB, 64
CACHED, STREAMED = BYTES / COPY, BYTES / TARGET


def ior(options, *accesses, api="POSIX", printed="", tasks=2, release="4.0.0",
        sizes="65536 1024.00"):
    """IOR's output for `tasks` tasks with a node and a file each."""
    results = [f"{access} 128.00 128 0.01 {sizes} 0.0001 1.00 0.0001 1.00 "
               f"{accesses[:i].count(access)}" for i, access in enumerate(accesses)]
    return "\n".join([
        f"IOR-{release}: MPI Coordinated Test of Parallel I/O",
        f"Command line : ./ior -F {options}", "", "Options: ", f"api : {api}",
        "access : file-per-process", "type : independent", "segments : 1", f"nodes : {tasks}",
        f"tasks : {tasks}", "clients per node : 1", printed, "", "Results: ", "",
        "access bw(MiB/s) IOPS Latency(s) block(KiB) xfer(KiB) open(s) wr/rd(s) close(s) total(s) "
        "iter", *results, ""])


class Benchmark(harness.Case):
    def compare(self, text, settings=None, ok=True):
        self.write("in.txt", text)
        return self.farside("calibrate", "--platform", "fat-tree-lustre", "--steps", 0, "--fit",
                            "node.latency", "-o", "out.xml", "--table", "rows.csv",
                            *harness.set_options(settings or {}), "in.txt", ok=ok)

    def column(self, name, text, settings=None):
        self.compare(text, settings)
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
                                 rf"in.txt:\d+: .*{re.escape(cause)}")


class Ior(Benchmark):
    def check(self, text, *expected):
        self.assert_predicted(text, expected, STORAGE)

    def test_buffered_io_stays_in_the_cache(self):
        for options in "", "-w -r -vv -o my-e -A 1 -l i", "--posix.odirect=0 -e=0 -O fsync=0":
            self.check(ior(options, "write", "read"), CACHED, CACHED)

    def test_a_sync_waits_for_the_target(self):
        for options in "-e", "-vwe", "'-e'", "-O keepFile=1,FSYNC=1", "-t1m -e":
            self.check(ior(options, "write"), STREAMED)

    def test_direct_io_waits_for_every_call(self):
        each = CACHED + STREAMED + CALLS * LATENCY
        for options in "--posix.odirect", "-B", "-O useO_DIRECT=1", "--posix.odirect=1 -t 1m":
            self.check(ior(options, "write", "read"), each, each)
        self.check(ior("--posix.odirect", "write", api="MPIIO"), CACHED)

    def test_a_sync_for_each_write_leaves_the_data_cached(self):
        for api in "POSIX", "MPIIO":
            self.check(ior("-Y", "write", "read", api=api),
                       CACHED + STREAMED + CALLS * LATENCY, CACHED)

    def test_a_run_that_only_reads_starts_cold(self):
        self.check(ior("-r -k -i 2", "read", "read"), STREAMED, CACHED)
        self.check(ior("-r -k -i 2 -m", "read", "read"), STREAMED, STREAMED)

    def test_checking_the_write_fills_the_cache(self):
        self.check(ior("-r -W", "read"), CACHED)

    def test_reordering_reads_from_the_targets_unless_it_comes_round(self):
        self.check(ior("-e -C", "read", printed="task offset : 1"), STREAMED)
        self.check(ior("-e -C -Q 2", "read", printed="task offset : 2"), CACHED)

    def test_the_stripe_count_of_the_command_holds(self):
        for options in "--posix.lustre.stripecount 2", "-O lustreStripeCount=2":
            self.check(ior(f"-e {options}", "write"), STREAMED / 2)

    def test_options_end_with_their_run(self):
        self.check(ior("-e -Z", "write") + ior("", "write", "read"), STREAMED, CACHED, CACHED)

    def test_a_rounded_size_is_taken_from_the_command(self):
        settings = {**STORAGE, "fs.process_bandwidth": 1e3}
        self.assert_predicted(ior("-t 1001 -b 1001", "write", sizes="0.98 0.98"), [1.001], settings,
                              tolerance=0.001)

    def test_refusals(self):
        options = ["-z", "-D 5", "-f script", "-M 80%", "-U hints", "-p", "-y", "-l random",
                   "--dryRun", "--posix.rangelocks", "--mpiio.hintsFileName=h", "--new",
                   "-O interIODelay=9", "-O minTimeDuration=9", "-O lustreStartOST=0"]
        hints = "hints passed to MPI_File_open() {\n\tcb_nodes = 2\n}"
        self.assert_refused([
            *((ior(option, "write"), re.match(r"(-O )?([^ =]+)", option)[2]) for option in options),
            (ior("-Z", "write", "read"), "-Z reads from tasks chosen at random"),
            (ior("-w -R", "write", "read"), "-R times the comparison"),
            (ior("-w -r -W -C -Q 2", "read", printed="task offset : 2"), "-W reads with -Q"),
            (ior("-m -k -i 2", "write", "write"), "earlier iterations"),
            (ior("-V", "write", api="MPIIO"), "useFileView"),
            (ior("", "write", api="MPIIO", printed=hints), "hints"),
            (ior("", "write", printed="nodes : 1"), "fill the nodes evenly"),
            (ior("", "write", printed="test filename : /a/f@/b/f"), "several places"),
            (ior("", "write").replace("Command line", "Began"), "whole output"),
            (ior("", "write").replace(" 1.00 0\n", " 1.00\n"), "cut short"),
            (ior("", "write").replace("1.00", "1,00"), "not as IOR prints it")])


class Osu(Benchmark):
    def test_the_window_follows_the_release(self):
        for title, remark, window in [("MPI_Put Bandwidth Test v5.3.2", "", 32),
                                      ("MPI_Get Bandwidth Test v4.4", "", 32),
                                      ("MPI_Put Bandwidth Test v5.4.1", "", 64),
                                      ("MPI_Put Bandwidth Test v7.0-site1", "", 64),
                                      ("MPI Bandwidth Test v5.3.2", "", 64),
                                      ("MPI Bandwidth Test v7.3", "# Window size: 16", 16)]:
            with self.subTest(title):
                # The window's messages share one round trip over four links of 1 ms.
                self.assert_predicted(f"# OSU {title}\n{remark}\n8 1.00\n", [4e-3 / window],
                                      {"tree:lat": "1ms"})

    def test_a_title_without_a_version_is_noted(self):
        self.assertIn("Window size: 32", self.compare("# OSU MPI_Put Bandwidth Test\n8 1\n").stderr)

    def test_the_datatype_decides_whether_the_nic_serves_it(self):
        settings = {"rma.hardware_types": "int64", "rma.handler_time": "1ms"}
        for test, version, remark, in_software in [
                ("Accumulate", 5.3, "", True), ("Fetch_and_op", 5.3, "", False),
                ("Fetch_and_op", 7.4, "# Datatype: MPI_CHAR.", True),
                ("Accumulate", 7.4, "# Datatype: MPI_FLOAT.", True),
                ("Compare_and_swap", 7.4, "# Datatype: MPI_INT.", True)]:
            with self.subTest(test=test, remark=remark):
                text = f"# OSU MPI_{test} latency Test v{version}\n{remark}\n8 1.00\n"
                seconds, = self.column("predicted_seconds", text, settings)
                self.assertEqual(float(seconds) > 1e-3, in_software)

    def test_refusals(self):
        latency, put = "# OSU MPI Latency Test v7.4\n", "# OSU MPI_Put Latency Test v7.4\n"
        self.assert_refused((text + "\n8 1.00\n", cause) for text, cause in [
            ("# OSU One Sided MPI_Put latency Test v3.3", "cannot be used"),
            ("# OSU MPI-CUDA Latency Test v7.4", "cannot be used"),
            (latency + "8 1.0\n# OMB Python MPI Allreduce Latency Test", "cannot be used"),
            (latency + "# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)", "device"),
            (latency + "# Size  Avg Latency(us)  Transmit Size", "without -D"),
            (latency + "# Size  Latency (ms)", "Latency (us)"),
            (latency + "# Size  Latency (us)  Validation\n4 1.00 Fail", "failed its validation"),
            (latency + "# Window size: 8", "only a bandwidth test"),
            (put + "# Size  Latency (us)  Validation", "without -c"),
            (put + "# Synchronization: MPI_Win_flush_local", "-s flush")])


harness.main()
