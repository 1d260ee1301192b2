"""`farside calibrate` recovers the settings that made its data, from each kind of input."""

import csv
import html
import math
import re

import harness

PROBE = harness.BUILD / "lib" / "farside" / "farside-probe"
PLATFORM = ["--platform", "fat-tree-lustre"]
STEERING = ["--set", "compute.mode=off", "--set", "io.data=discard"]
HEADING = "ranks,ranks_per_node,test,variant,peer,writers,stripes,bytes,count,segments,seconds\n"
UNITS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "MBps": 1e6, "GBps": 1e9, "Gf": 1e9}

IOR = """IOR-4.0.0: MPI Coordinated Test of Parallel I/O
Command line        : ior -e -F -t 1m -b 256m -w

Options:
api                 : POSIX
access              : file-per-process
type                : independent
segments            : 2
ordering in a file  : sequential
nodes               : 2
tasks               : 2
clients per node    : 1

Results:

access   bw(MiB/s)  IOPS  Latency(s)  block(KiB) xfer(KiB)  open(s)  wr/rd(s) close(s) total(s) iter
------   ---------  ----  ----------  ---------- ---------  -------- -------- -------- -------- ----
write     190.73     190.7 0.010486    262144     1024.00    0.000100 5.37     0.000020 5.369    0

Summary of all tests:
write     190.73     190.73    190.73     0.00     190.73     190.73     190.73   0.00   5.369  NA
"""


class Calibrate(harness.Case):
    def calibrate(self, *words, **how):
        return self.farside("calibrate", *PLATFORM, "-o", "out.xml", "--table", "rows.csv", *words,
                            **how)

    def text_of(self, key):
        pattern = f'id="{key}" value="(.*?)"' if "." in key else f' {key}="(.*?)"'
        return re.search(pattern, (self.folder / "out.xml").read_text())[1]

    def assert_found(self, key, expected):
        number, unit = re.fullmatch(r"([\d.e+-]+?)([A-Za-z]+)", self.text_of(key)).groups()
        self.assert_close(float(number) * UNITS[unit], expected, 0.02)

    def rows(self):
        with open(self.folder / "rows.csv", newline="") as file:
            return list(csv.DictReader(file))

    def probe(self, truth, *cases):
        result = self.farside("run", "-n", 4, "--ranks-per-node", 2, *PLATFORM, *STEERING,
                              *harness.set_options(truth), PROBE, "--quick", *cases)
        return self.write("probe.csv", result.stdout)

    def test_a_setting_may_hold_any_letters_in_any_locale(self):
        self.calibrate(self.write("ior.txt", IOR), "--steps=0", "--set=fs.untimed=d\u00e9j\u00e0",
                       env={"LC_ALL": "C"})
        self.assertEqual(html.unescape(self.text_of("fs.untimed")), "d\u00e9j\u00e0")

    def test_recovers_settings_from_the_probe(self):
        truth = {"tree:bw": 5e9, "tree:lat": 8e-7, "rma.overhead": 4e-7, "node.latency": 3e-7,
                 "node.copy_bandwidth": 4e9, "rma.accumulate_bandwidth": 3e9}
        data = self.probe(truth, "--no-files")
        result = self.calibrate(data, "--set=mpi.library=generic",
                                *(f"--fit={key}" for key in truth))
        for key, value in truth.items():
            self.assert_found(key.removeprefix("tree:"), value)
        self.assertEqual(result.stderr, "")
        self.farside("platform", "check", "out.xml")

    def test_recovers_what_only_collectives_and_contention_show(self):
        truth = {"coll.reduce_bandwidth": 2e9, "node.memory_bandwidth": 6e9,
                 "rma.atomic_time": 2e-6}
        data = self.probe({**truth, "node.cache_size": 0},
                          "allreduce,double+apart,0,0,0,2097152,5,0",
                          "alltoall,apart,0,2,0,262144,5,0", "fetch_op,allocate,3,3,0,8,1,0")
        self.calibrate(data, "--set=node.cache_size=0", *(f"--fit={key}" for key in truth))
        for key, value in truth.items():
            self.assert_found(key, value)

    def test_recovers_cores_and_memory(self):
        """By hand: 10 million rounds of 64 flops at 32 Gf, 8,192 pages of 2 us, 1 GiB through one
        core at 8 GB/s, and 2.5 GiB through one socket at 20 GB/s."""
        rows = {"compute,plain,0,1,0,0,10000000,0": 0.02,
                "touch,plain,0,1,0,33554432,1,0": 0.016384,
                "sweep,plain,0,1,0,536870912,1,0": 2**30 / 8e9,
                "sweep,plain,0,8,0,167772160,1,0": 2.5 * 2**30 / 20e9}
        data = self.write("probe.csv", HEADING
                          + "".join(f"8,8,{row},{seconds}\n" for row, seconds in rows.items()))
        self.calibrate(data, "--set=node.cache_size=0", "--set=node.core_cache_size=0")
        for key, value in (("speed", 32e9), ("node.page_time", 2e-6),
                           ("node.stream_bandwidth", 20e9), ("node.core_stream_bandwidth", 8e9)):
            self.assert_found(key, value)

    def test_contending_ranks_take_turns(self):
        def seconds(settings, *cases):
            lines = self.probe(settings, *cases).read_text().splitlines()[1:]
            return [float(line.rsplit(",", 1)[1]) for line in lines]

        # The target serves one atomic at a time, but the round trips of two origins overlap.
        busy, = seconds({"rma.atomic_time": "1ms"}, "compare_swap,allocate,3,3,0,8,1,0")
        self.assert_close(busy, 1e-3, 0.02)
        alone, together, locked = seconds({"tree:lat": "1ms"}, "fetch_op,allocate,2,0,0,8,1,0",
                                          "fetch_op,allocate,2,2,0,8,1,0",
                                          "lock,allocate,2,2,0,8,1,0")
        self.assert_close(alone, 4e-3, 0.02)
        self.assert_close(together, 2e-3, 0.02)
        self.assertGreater(locked, 4e-3)

    def test_the_rows_choose_what_to_fit_but_for_known_values(self):
        data = self.probe({}, "allreduce,double+apart,0,0,0,8,5,0")
        asked = self.calibrate(data, "--steps", 0)
        self.assertRegex(asked.stdout, r"(?s)\ntree:lat .*\ncoll.reduce_bandwidth ")
        self.assertNotIn("rma.", asked.stdout)
        self.assertIn("--set mpi.library=NAME", asked.stderr)
        told = self.calibrate(data, "--steps", 0, "--set", "coll.reduce_bandwidth=1GBps", "--set",
                              "tree:lat=1us", "--set", "mpi.library=generic")
        self.assertNotRegex(told.stdout, "tree:lat|coll.reduce_bandwidth")
        self.assertNotIn("mpi.library", told.stderr)

    def test_finds_out_that_the_target_must_make_progress(self):
        data = self.probe({"rma.progress": "target"}, "put,allocate+busy,3,0,0,8,1,0")
        self.calibrate(data, "--fit", "rma.progress")
        self.assertEqual(self.text_of("rma.progress"), "target")
        self.assert_close(float(self.rows()[0]["predicted_seconds"]), 1.8e-3, 0.01)

    def test_recovers_a_file_system_from_a_spreadsheet_of_runs(self):
        truth = {"fs.target_bandwidth": 3e8, "fs.process_bandwidth": 7e8}
        lines = ["\ufeffMy runs;;;", "", "Ranks;fs.stripe_count;Command;Time (ms)"]
        for stripes in 1, 16:
            case = "write,shared+sync,0,1,0,1048576,64,1"
            run = self.farside("run", "-n", 1, *PLATFORM, *STEERING,
                               *harness.set_options({**truth, "fs.stripe_count": stripes}),
                               PROBE, "--quick", case)
            time = f"{float(run.stdout.rsplit(',', 1)[1]) * 1000:.4f}".replace(".", ",")
            lines.append(f'1;{stripes};"\'{PROBE}\' --quick {case}";{time}')
        self.write("runs.csv", "\r\n".join([*lines, ";;;", ""]))
        self.calibrate("runs.csv", *STEERING, *(f"--fit={key}" for key in truth))
        for key, value in truth.items():
            self.assert_found(key, value)

    def assert_recovered(self, truth, *cases):
        """With no --fit, just the settings of `truth` are fitted, and found."""
        result = self.calibrate(self.probe(truth, *cases))
        self.assertCountEqual(re.findall(r"(?m)^fs\.\S+", result.stdout), truth)
        for row in self.rows():
            self.assert_close(float(row["predicted_seconds"]), float(row["measured_seconds"]), 0.01)

    def test_recovers_the_metadata_server_and_its_folders(self):
        times = {"fs.create_time": 3e-4, "fs.unlink_time": 5e-4, "fs.folder_time": 2.8e-4}
        self.assert_recovered({**times, "fs.metadata_threads": 3},
                              *(f"{phase},{folder}+no_stat,0,{writers},0,0,6,0"
                                for folder, writers in [("own", 1), ("own", 4), ("shared", 4)]
                                for phase in ("create", "remove")))
        self.assertEqual(self.text_of("fs.metadata_threads"), "3")
        for key, value in times.items():
            self.assert_found(key, value)

    def test_announced_phases_take_as_long_as_their_calls(self):
        """A simulated probe touches no small files. In full, it has them, and three batches."""
        cases = [f"{phase},shared+read_back+take9+along+sync_each,0,4,0,3901,5,0"
                 for phase in ("create", "stat", "reopen", "remove")]
        run = ["run", "-n", 4, "--ranks-per-node", 2, *PLATFORM, "--set=compute.mode=off", PROBE]
        announced, made = (self.farside(*run, *quick, *cases).stdout.splitlines()[1:]
                           for quick in (["--quick"], []))
        self.assertEqual(len(announced), len(cases))
        for ours, theirs in zip(announced, made):
            self.assert_close(float(ours.rsplit(",", 1)[1]), float(theirs.rsplit(",", 1)[1]), 0.02)

    def test_fits_files_after_the_other_rows(self):
        """By hand: 8,192 pages of 2 us, and 128 MiB into one file's cache at 1.5 GB/s."""
        data = self.write("probe.csv", f"{HEADING}2,2,touch,plain,0,1,0,33554432,1,0,0.016384\n"
                          f"2,2,write,shared,0,2,0,1048576,64,1,{2**27 / 1.5e9}\n")
        self.calibrate(data, "--set=fs.type=local", "--set=fs.process_bandwidth=10GBps")
        self.assert_found("node.page_time", 2e-6)
        self.assert_found("fs.file_bandwidth", 1.5e9)

    def test_recovers_what_a_lock_and_a_commit_cost(self):
        truth = {"fs.commit_time": 4e-3, "fs.revoke_time": 2e-3}
        self.assert_recovered(truth, "write,own+sync_each,0,1,1,4096,8,1",
                              "write,shared+sync,0,2,1,47008,1,8")
        for key, value in truth.items():
            self.assert_found(key, value)

    def test_the_file_system_decides_what_its_rows_depend_on(self):
        data = self.probe({}, "write,shared+posix+sync,0,2,0,47008,1,2",
                          "create,shared,0,2,0,0,1,0")
        for kind, keys in [("lustre", "commit_time revoke_time create_time folder_time"),
                           ("gpfs", "revoke_time create_time folder_time"),
                           ("beegfs", "target_latency create_time folder_time"),
                           ("nfs", "create_time")]:
            result = self.calibrate(data, "--steps", 0, "--set", f"fs.type={kind}")
            self.assertEqual(re.findall(r"(?m)^fs\.(\S+)", result.stdout), keys.split())

    def test_a_fit_starts_from_the_defaults_of_the_type(self):
        # No row tells the two apart, so from any other start they would end elsewhere.
        data = self.probe({"fs.type": "beegfs"}, "create,own+no_stat,0,1,0,0,4,0")
        result = self.calibrate(data, "--set=fs.type=beegfs", "--fit=fs.create_time",
                                "--fit=fs.close_time")
        self.assertEqual(result.stdout.count("unchanged"), 2)

    def test_the_printed_probe_builds_alone_and_leaves_no_files(self):
        self.write("probe.c", self.farside("calibrate", "--print-probe").stdout)
        self.execute("mpicc.mpich", "-std=c99", "probe.c", "-o", "probe")
        (self.folder / "scratch").mkdir()
        cases = [f"{phase},{folder}+read_back+take9+along,0,2,0,9,3,0" for folder in
                 ("own", "shared") for phase in ("create", "stat", "reopen", "remove")]
        cases += ["read,shared+posix+sync,0,2,0,47008,1,2", "compute,plain,0,1,0,0,1000,0",
                  "sweep,plain,0,2,0,65536,1,0", "touch,plain,0,1,0,65536,1,0"]
        result = self.mpich(self.folder / "probe", "--dir", "scratch", *cases)
        self.assertEqual(re.findall(r"(?m)^2,2,(.*),[1-9]\S+$", result.stdout), cases)
        self.assertEqual(list((self.folder / "scratch").iterdir()), [])

    def test_osu_latency_gives_the_links(self):
        # Two links of 1 us and 2 GB/s, and nothing else.
        rows = "".join(f"{size:<10}{2 + size / 2000:18.2f}\n" for size in (0, 512, 32768))
        self.write("osu.txt", f"\n# OSU MPI Latency Test v7.3\n# Size     Latency (us)\n{rows}")
        self.calibrate("osu.txt", "--fit", "tree:bw", "--fit", "tree:lat",
                       *harness.set_options(harness.PLAIN))
        self.assert_found("lat", 1e-6)
        self.assert_found("bw", 2e9)

    def test_osu_bandwidth_within_a_node(self):
        self.write("osu.txt", "# OSU MPI_Put Bandwidth Test\n# Synchronization: MPI_Win_flush\n"
                              "# Size      Bandwidth (MB/s)\n1048576     3000.00\n")
        self.calibrate("--within-node", "osu.txt", "--fit", "node.copy_bandwidth")
        self.assert_found("node.copy_bandwidth", 3e9)

    def test_ior_gives_the_targets(self):
        # Each task syncs 512 MiB to a target of its own in 5.369 s.
        self.write("ior.txt", IOR)
        self.calibrate("ior.txt", "--set", "fs.stripe_count=1", "--fit", "fs.target_bandwidth")
        self.assertEqual(len(self.rows()), 1)
        self.assert_found("fs.target_bandwidth", 1e8)
        self.assertEqual(self.text_of("fs.stripe_count"), "1")

    def test_warns_of_what_the_rows_do_not_determine(self):
        data = self.probe({}, "pingpong,plain,3,0,0,8,1,0", "pingpong,plain,3,0,0,999999,1,0")
        keys = ["tree:bw", "network.send_overhead", "network.receive_overhead", "fs.create_time"]
        warnings = self.calibrate(data, *(f"--fit={key}" for key in keys)).stderr
        self.assertCountEqual(re.findall(r"do not determine (\S+): ", warnings), keys[1:])
        self.assertIn("fs.create_time: none of them depends on it", warnings)

    def settings_written(self):
        text = (self.folder / "out.xml").read_text()
        return re.findall("<prop .*?>", text), re.findall(r" (?:bw|lat)=\S+", text)

    def test_what_no_row_depends_on_stays_as_it_was(self):
        self.farside("platform", "upgrade", PLATFORM[1], "-o", "out.xml")
        before = self.settings_written()
        data = self.probe({"tree:bw": 5e9}, "pingpong,plain,3,0,0,999999,1,0")
        idle = ["fs.process_bandwidth", "fs.target_read_bandwidth", "fs.seek_time=3ms",
                "fs.target_bandwidth=7GBps", "rma.progress", "fs.dirty_limit=1MiB,2MiB"]
        result = self.calibrate(data, "--fit=tree:bw", *(f"--fit={key}" for key in idle))
        self.assert_found("bw", 5e9)
        self.assertEqual(self.settings_written()[0], before[0])
        self.assertEqual(result.stdout.count("unchanged"), len(idle))

    def test_no_steps_compare_the_platform_as_it_is(self):
        self.farside("platform", "upgrade", PLATFORM[1], "-o", "out.xml")
        before = self.settings_written()
        data = self.probe({}, "read,own+sync+shift,0,2,0,1048576,8,1", "put,allocate,3,0,0,8,1,0")
        for fits in [], ["--fit=fs.seek_time", "--fit=node.latency=1ms"]:
            self.calibrate(data, "--steps", 0, *fits)
            self.assertEqual(self.settings_written(), before)
            for row in self.rows():
                self.assert_close(float(row["predicted_seconds"]), float(row["measured_seconds"]),
                                  0.001)
        self.calibrate(data, "--steps", 0, "--fit", "tree:lat=2us")
        self.assertEqual(self.text_of("lat"), "2us")

    def test_leaving_a_row_out_matches_a_refit(self):
        def table(fits):
            lines = [f"2,1,pingpong,plain,1,{size},1,{time},{fit}" for (size, time), fit in
                     zip([(10 ** 6, 200), (2 * 10 ** 6, 420), (4 * 10 ** 6, 780)], fits)]
            self.write("t.csv", "\n".join(
                ["ranks,ranks_per_node,test,variant,peer,bytes,count,time_us,fit", *lines]))
            self.calibrate("t.csv", "--fit", "tree:bw")
            return self.rows()[1]

        estimate = float(table(["yes"] * 3)["left_out_seconds"])
        refit = float(table(["yes", "no", "yes"])["predicted_seconds"])
        self.assert_close(estimate, refit, 0.003)
        self.assert_close(refit, 2e-6 * math.sqrt(200 * 195), 0.01)

    def test_bad_input_names_its_cause_and_keeps_the_old_output(self):
        self.write("out.xml", "mine")
        for text, cause in [
                ("ranks,command\n2,./a\n", "has no measurements"),
                ("ranks,command,seconds\n2,./a,0\n", "t.csv:2: a measured time must be above 0"),
                ("ranks,command,seconds\n2,./a,1,5\n", "t.csv:2: the row has more cells"),
                ('ranks,command,seconds\n2,./a,"1,500"\n', "thousands or decimals"),
                ("ranks,command,seconds\ntwo,./a,1\n", "not a whole number"),
                ("command,fs.stripe_cont,seconds\n./a,1,1\n", "fs.stripe_count"),
                ("ranks,command,seconds\n2,./absent,1\n", "t.csv:2: its run fails"),
                ("ranks,ranks_per_node,test,variant,seconds\n2,1,put,dinamic,1\n", "no variant"),
                ("# OSU MPI Multi Latency Test\n4 1.0\n", "cannot be used"),
                (IOR.replace("POSIX", "HDF5"), "POSIX or MPIIO")]:
            with self.subTest(cause=cause):
                self.write("t.csv", text)
                self.assertIn(cause, self.calibrate("t.csv", "--fit=tree:bw", ok=False).stderr)
        self.assertEqual((self.folder / "out.xml").read_text(), "mine")


if __name__ == "__main__":
    harness.main()
