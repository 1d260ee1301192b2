"""A replay predicts what a live run does."""

import harness
from tracing import FAT_TREE, FIXTURES, ON_TREE, Case

WORKLOADS = ("halo", "gups", "counter", "bulk", "tile", "alltoall")
MODES = ("plain", "polls", "objects", "windows", "files")
HERE = ("--platform", FAT_TREE, "--ranks-per-node", 4, "--set", "tree:bw=5GBps")
ELSEWHERE = ("--platform", harness.SOURCE / "examples" / "disks-16.xml", "--ranks-per-node", 2,
             "--set", "fs.type=lustre", "--set", "io.strategy=tam")


class Predictions(Case):
    def check(self, name, *arguments, ranks=12):
        live = self.trace(name, *arguments, ranks=ranks, options=HERE).summary["predicted_seconds"]
        self.assertEqual(self.seconds("run.trace"), live)
        self.reset_files()
        other = self.simulate(name, *arguments, ranks=ranks, options=ELSEWHERE)
        other = other.summary["predicted_seconds"]
        self.assertNotEqual(other, live)
        self.assert_close(self.seconds("run.trace", *ELSEWHERE), other, 0.01)

    def test_workloads(self):
        for workload in WORKLOADS:
            with self.subTest(workload):
                self.check("workloads", workload)

    def test_other_calls(self):
        for mode in MODES:
            with self.subTest(mode):
                self.check("traced_calls", mode, ranks=5)

    def test_hdf5(self):
        if not harness.program("traced_hdf5").exists():
            self.skipTest("parallel HDF5 is not installed")
        self.check("traced_hdf5")
        source = (harness.SOURCE / "tests" / "trace" / "traced_hdf5.c").read_text()
        for function, call in (("H5Fcreate", "File_open"), ("H5Dwrite", "File_write_at_all")):
            line = source[:source.index(function)].count("\n") + 1
            self.assertRegex(self.text(), f"MPI_{call} .*site=.?traced_hdf5.c:{line}")

    def test_a_master_answers_the_recorded_sender_on_any_network(self):
        for way in ("wait", "test", "waitany", "waitsome", "waitall"):
            with self.subTest(way):
                live = self.trace("traced_master", way, ranks=4, options=("--ranks-per-node", 2))
                self.assertEqual(self.seconds("run.trace"), live.summary["predicted_seconds"])
                slow = ("--platform", "ethernet-nfs", "--ranks-per-node", 2)
                self.assertEqual(self.replay("run.trace", *slow).summary["outcome"], "ok")
                other = self.simulate("traced_master", way, ranks=4, options=slow)
                self.assertNotEqual(other.stdout.split()[0], live.stdout.split()[0])

    def test_a_wildcard_that_stays_open_for_long_matches_anew(self):
        live = self.trace("traced_master", "late", options=ON_TREE)
        self.assertRegex(self.text(), "MPI_Irecv.* source=(-2|MPI_ANY_SOURCE)")
        self.assertEqual(self.seconds("run.trace"), live.summary["predicted_seconds"])

    def test_addresses_keep_the_caches_exact(self):
        live = self.trace("traced_calls", "windows", options=ON_TREE, settings={"rma.cache": "on"})
        self.assertEqual(self.seconds("run.trace"), live.summary["predicted_seconds"])

    def test_measured_computing_is_repeated_or_switched_off(self):
        free = self.trace("workloads", "bulk", ranks=4).summary["predicted_seconds"]
        live = self.trace("workloads", "bulk", ranks=4, settings={"compute.mode": "measured"})
        self.assertGreater(live.summary["predicted_seconds"], free)
        self.assertEqual(self.seconds("run.trace"), live.summary["predicted_seconds"])
        self.assertEqual(self.seconds("run.trace", "--set", "compute.mode=off"), free)

    def test_hostfile_placement_is_kept(self):
        self.write("hosts", "node-3:2\nnode-700:2\n")
        options = ("--platform", FAT_TREE, "--hostfile", "hosts")
        live = self.trace("workloads", "halo", ranks=4, options=options)
        (self.folder / "hosts").unlink()
        self.assertEqual(self.seconds("run.trace"), live.summary["predicted_seconds"])
        self.assertEqual(self.replay("run.trace", "--fresh").summary["nodes"], 1)


class Files(Case):
    def test_two_runs_give_the_same_bytes(self):
        traces = []
        for _ in range(2):
            self.trace("traced_calls", *MODES, ranks=4, options=ON_TREE)
            traces.append((self.folder / "run.trace").read_bytes())
        self.assertEqual(traces[0], traces[1])

    def test_a_regular_trace_takes_under_8_bytes_a_call(self):
        self.trace("workloads", "halo", 100, ranks=64, options=("--ranks-per-node", 8))
        self.assertLess((self.folder / "run.trace").stat().st_size, 8 * 64 * 100 * 6)

    def test_the_number_of_polls_is_not_kept(self):
        self.trace("traced_calls", "polls", options=(*ON_TREE, "--set", "tree:bw=100MBps"))
        self.assertEqual(self.text().count("0 MPI_Test "), 1)

    def test_a_deadlock_is_kept(self):
        self.trace("traced_calls", "deadlock", ok=False)
        result = self.replay("run.trace", ok=False)
        self.assertEqual(result.summary["outcome"], "deadlock")
        self.assertIn("tag 77", result.stderr)

    def test_a_crash_leaves_a_trace(self):
        self.trace("traced_calls", "crash", ok=False)
        self.assertIn("1 MPI_Barrier", self.text())
        self.assertIn("did not end well", self.replay("run.trace", ok=False).stderr)

    def test_damage_is_named(self):
        self.trace("workloads", "halo")
        whole = (self.folder / "run.trace").read_bytes()
        cases = {"truncated": whole[:-40], "corrupt": whole[:-60] + b"\xff" * 8 + whole[-52:],
                 "version 9": whole[:8] + b"\x09" + whole[9:]}
        for cause, data in cases.items():
            (self.folder / "bad.trace").write_bytes(data)
            told = self.replay("bad.trace", ok=False).stderr
            self.assertRegex(told, rf"bad.trace: byte \d+: .*{cause}")

    def test_version_1_still_opens(self):
        result = self.replay(FIXTURES / "version-1.trace")
        self.assertEqual((result.summary["outcome"], result.summary["ranks"]), ("ok", 2))
        self.assertIn("0 MPI_Bcast count=3000 datatype=MPI_DOUBLE root=1 comm=MPI_COMM_WORLD",
                      self.text(FIXTURES / "version-1.trace"))


class Jobs(Case):
    def setUp(self):
        super().setUp()
        self.write("job.txt", "farside-trace 1\nranks 2\n0 MPI_Send dest=1 count=100MB\n"
                              "1 MPI_Recv source=0 count=100MB\n")
        self.write("hosts", "node-0\nnode-1\n")

    def slowdowns(self, *words):
        jobs = self.replay("job.txt", "job.txt", *ON_TREE, *words).summary["jobs"]
        for job in jobs:
            self.assert_close(job["alone_seconds"], 100e6 / 12.5e9, 0.01)
        return [round(job["slowdown"], 1) for job in jobs]

    def test_jobs_on_their_own_nodes_do_not_meet(self):
        self.assertEqual(self.slowdowns(), [1, 1])

    def test_jobs_that_share_a_link_take_twice_as_long(self):
        self.assertEqual(self.slowdowns("--nodes", 0, "--nodes", "hosts"), [2, 2])

    def test_a_late_start_avoids_that(self):
        shared = ("--nodes", 0, "--nodes", 0)
        self.assertEqual(self.slowdowns(*shared, "--start", 0, "--start", "1s"), [1, 1])


harness.main()
