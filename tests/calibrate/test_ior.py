"""Each option of IOR that changes what was measured is modelled or refused."""

import json
import re

import harness
from comparison import (CACHED, CALLS, COMMIT, LATENCY, MIB, STORAGE, STREAMED, TARGET, Benchmark,
                        ior)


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
            self.check(ior(options, "write", "read"), each + CALLS * COMMIT, each)
        self.check(ior("--posix.odirect", "write", api="MPIIO"), CACHED)

    def test_a_sync_for_each_write_leaves_the_data_cached(self):
        for api in "POSIX", "MPIIO":
            self.check(ior("-Y", "write", "read", api=api),
                       CACHED + STREAMED + CALLS * (LATENCY + COMMIT), CACHED)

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
        options = ["-z", "-f script", "-M 80%", "-U hints", "-p", "-y", "-l random",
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
            ("access,bw(MiB/s),IOPS,Latency\nwrite,128.0,128.0,0.01\n", "CSV does not say"),
            (ior("", "write").replace("Command line", "Began"), "whole output"),
            (ior("", "write").replace(" 1.00 0\n", " 1.00\n"), "cut short"),
            (ior("", "write").replace("1.00", "1,00"), "not as IOR prints it")])


class Deadline(Benchmark):
    """Two tasks have blocks of 1 TiB, and each moves 64 MiB at the usual rate of 128 MiB/s."""
    WEAR_OUT = "-D 1 -O stoneWallingWearOut=1"

    def output(self, options, *accesses, **more):
        return ior(options, *accesses, sizes=f"{1 << 30} 1024.00", **more)

    def test_only_what_was_moved_is_simulated(self):
        text = self.output(f"{self.WEAR_OUT} -e -C", "write", "read", printed="task offset : 1",
                           rates={"read": 64})
        self.assert_predicted(text, [STREAMED, STREAMED / 2], STORAGE)

    def test_a_deadline_that_was_not_reached_changes_nothing(self):
        self.assert_predicted(ior("-D 9", "write", "read"), [CACHED, CACHED], STORAGE)

    def test_without_wear_out_a_slow_task_holds_no_other_up(self):
        slow = {**STORAGE, "fs.slow_targets": "0=0.25", "fs.target_latency": 0, "fs.commit_time": 0,
                "fs.process_bandwidth": "unlimited"}
        self.assert_predicted(self.output("-D 1 -B", "write"), [2 * STREAMED / 1.25], slow)
        self.assert_predicted(self.output(f"{self.WEAR_OUT} -B", "write"), [4 * STREAMED], slow)

    def test_a_long_run_is_scaled_from_a_part(self):
        text = self.output(f"{self.WEAR_OUT} -e", "write", rates={"write": 1 << 18})
        self.assert_predicted(text, [(1 << 17) * MIB / TARGET], STORAGE, 0.01)
        self.assertIn("scaled by 8", self.cells("name")[0])

    def test_reads_that_the_probe_cannot_repeat_are_left_out(self):
        for options, cause in [("-D 1 -e", "unequal data to read"),
                               (self.WEAR_OUT, "data that may have been cached")]:
            text = self.output(options, "write", "read", rates={"read": 32})
            self.assertRegex(self.compare(text).stderr, rf"in.txt:\d+: .* left out, as .*{cause}")
            self.assertEqual([name.split()[0] for name in self.cells("name")], ["write"])


def document(options, *accesses, seconds=1.0):
    """The same run as `ior` prints, in JSON."""
    results = [{"access": access, "bwMiB": 128 / seconds, "wrRdTime": round(seconds, 4),
                "totalTime": round(seconds, 4)} for access in accesses]
    return {"Version": "4.0.0", "Command line": f"./ior -F {options}",
            "tests": [{"TestID": 0, "Parameters": {"blockSize": 64 * MIB, "transferSize": MIB},
                       "Options": {"api": "POSIX", "access": "file-per-process", "segments": 1,
                                   "nodes": 2, "tasks": 2, "clients per node": 1},
                       "Results": [*results, {"access": "remove", "totalTime": 0.1}]}],
            "summary": [{"operation": "write", "blockSize": 1, "transferSize": 1}]}


class Json(Benchmark):
    def test_every_form_of_a_run_gives_its_rows(self):
        run = document("-e", "write", "read")
        plain = json.dumps(run, indent=2)
        logged = plain.replace('"Results": [', '"Results": [ WARNING: "f" {x} [3]\n[ ]\n]')
        forms = [plain, json.dumps(run, sort_keys=True), logged]
        self.assert_predicted("\n".join(forms), [STREAMED, CACHED] * len(forms), STORAGE)

    def test_options_end_with_their_run(self):
        runs = [document("-e", "write"), document("-r -k -i 2", "read", "read")]
        self.assert_predicted("\n".join(map(json.dumps, runs)), [STREAMED, STREAMED, CACHED],
                              STORAGE)

    def test_a_short_time_is_taken_from_the_rate(self):
        text = json.dumps(document("", "write", seconds=0.00123))
        self.assertEqual(self.column("measured_seconds", text), ["0.00123"])

    def test_refusals(self):
        plain = json.dumps(document("-e", "write"), indent=2)
        self.assert_refused([
            (plain.replace("-e", '-o "a b" -z'), "-z takes random offsets"),
            (plain.replace("Command line", "Began"), "whole output"),
            (plain.replace("POSIX", "HDF5"), "POSIX or MPIIO"),
            (plain.replace('"blockSize": 67108864', '"blockSize": -1'), "out of range"),
            (plain.replace('"totalTime": 1.0', '"totalTime": "1,0"'), "not as IOR prints it"),
            (plain[:plain.index('"totalTime"')], "cut short")])


harness.main()
