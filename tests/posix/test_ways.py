"""Every way to move a file's data costs what the bytes do, and the host's troubles end a run."""

import json
import os

import harness

MIB = 2**20
SLOW = {"fs.target_bandwidth": "10MBps"}
FILE_SECONDS = 4 * MIB / 10e6
WRITES = ["write", "mkstemp", "tmpfile", "nameless", "sync", "mmap", "mmap-twice", "aio", "libaio",
          "stdout", "charset"]


class Ways(harness.Case):
    def setUp(self):
        super().setUp()
        (self.folder / "input").write_bytes(b"x" * 4 * MIB)

    def seconds(self, way, settings, ranks=1):
        """As rank 0's own clock has it. A replay must agree with the run."""
        run = self.simulate("posix_ways", way, ranks=ranks, settings=settings,
                            options=["--trace", "run.trace"])
        self.farside("replay", "--summary", "replayed.json", "run.trace")
        replayed = json.loads((self.folder / "replayed.json").read_text())
        self.assertEqual(replayed["file_systems"], run.summary["file_systems"])
        self.assert_close(replayed["predicted_seconds"], run.summary["predicted_seconds"], 1e-5)
        return float(run.stdout)

    def test_writing(self):
        for way in WRITES:
            for kind in "lustre", "local":
                with self.subTest(way=way, kind=kind):
                    seconds = self.seconds(way, {**SLOW, "fs.type": kind, "fs.call_time": 0})
                    self.assert_close(seconds, FILE_SECONDS, 0.03)

    def test_reading(self):
        shares = {"read": 1, "mmap": 1, "sendfile": 1, "stdin": 1, "aio": 1, "part": 1 / 16,
                  "blocked": 3, "sockets": 1}
        for way, share in shares.items():
            with self.subTest(way=way):
                self.assert_close(self.seconds(f"read-{way}", SLOW), share * FILE_SECONDS, 0.03)

    def test_a_mapping_costs_the_same_in_any_direction(self):
        for way in "backwards", "side-by-side":
            with self.subTest(way=way):
                self.assert_close(self.seconds(f"read-{way}", SLOW), FILE_SECONDS, 0.03)

    def test_more_scattered_pages_than_the_host_has_protections(self):
        run = self.simulate("posix_ways", "read-scattered", ranks=100)
        self.assertEqual(run.summary["file_systems"][0]["bytes_read"], 100 * 2 * MIB)

    def test_a_copy_reads_and_writes(self):
        self.assert_close(self.seconds("copy", SLOW), 2 * FILE_SECONDS, 0.03)

    def test_a_replay_on_slower_storage_waits_for_its_requests(self):
        self.seconds("read-aio", SLOW)
        self.farside("convert", "--to", "text", "-o", "run.txt", "run.trace")
        self.farside("replay", "--set", "fs.target_bandwidth=1MBps", "--summary", "slower.json",
                     "run.txt")
        slower = json.loads((self.folder / "slower.json").read_text())
        self.assert_close(slower["predicted_seconds"], 10 * FILE_SECONDS, 0.01)

    def test_reading_a_folder(self):
        (self.folder / "folder").mkdir()
        for number in range(1000):
            (self.folder / "folder" / f"{number:0108}").touch()
        # One request opens it. Each record has 128 bytes, so four requests bring them all.
        ways = {"readdir": 5, "scandir": 5, "glob": 5, "ftw": 1006, "nftw": 1006 + 1001}
        for way, requests in ways.items():
            with self.subTest(way=way):
                self.assert_close(self.seconds(way, {"fs.stat_time": "1s"}), requests, 0.001)
        by_entry = {"fs.type": "lustre", "fs.entry_time": "1s"}
        for way, entries in {"readdir": 1002, "getdents": 1002, "a-little": 3}.items():
            with self.subTest(way=way):
                self.assert_close(self.seconds(way, by_entry), entries, 0.001)

    def test_a_node_keeps_attributes_until_they_change(self):
        # One request for each of two names, three changes, and one more look.
        slow = {"fs.type": "lustre", "fs.stat_time": "1s"}
        self.assert_close(self.seconds("ask", slow), 6, 0.001)

    def test_lockf_excludes_other_ranks(self):
        self.simulate("posix_ways", "lockf", ranks=3)

    def test_a_lock_passes_on_when_it_is_released(self):
        self.assert_close(self.seconds("flock", {}, ranks=5), 5, 0.001)

    def test_ranks_that_queue_for_a_lock_take_the_sum_of_their_turns(self):
        for way in "lockf", "flock", "twice", "stream":
            for timed in "on", "off":
                with self.subTest(way=way, timed=timed):
                    (self.folder / "count").unlink(missing_ok=True)
                    self.assert_close(self.seconds(f"queue-{way}", {"fs.posix": timed}, ranks=100),
                                      100, 0.005)

    def test_a_queue_for_a_lock_with_more_ranks_than_descriptors(self):
        result = self.execute("prlimit", "--nofile=64", harness.command("farside"), "run",
                              "-n", 100, harness.program("posix_ways"), "queue-lockf")
        self.assert_close(float(result.stdout), 100, 0.005)

    def test_a_lock_excludes_a_child_and_ends_with_its_rank(self):
        for timed in "on", "off":
            self.simulate("posix_ways", "lock-to-end", ranks=3, settings={"fs.posix": timed})

    def test_a_loop_of_tries_lets_the_holder_go_on(self):
        for timed in "on", "off":
            self.assert_close(self.seconds("lock-spin", {"fs.posix": timed}, ranks=3), 0.03, 0.02)

    def test_a_thread_waits_only_for_a_lock_of_its_own_rank(self):
        self.simulate("posix_ways", "lock-thread", ranks=1)
        run = self.simulate("posix_ways", "lock-thread", ranks=2, ok=False)
        self.assertIn("waits for another rank's lock", run.stderr)

    def test_temporary_files_have_the_same_names_in_each_run(self):
        names = []
        for _ in range(2):
            self.simulate("posix_ways", "mkstemp")
            names.append(sorted(self.folder.glob("output-*")))
            for path in names[-1]:
                os.unlink(path)
        self.assertEqual((len(names[0]), names[0]), (2, names[1]))

    def test_a_host_without_room_ends_the_run(self):
        for way in "write", "mpi", "mmap", "aio", "libaio", "stdout", "charset", "copy":
            with self.subTest(way=way):
                result = self.execute("prlimit", f"--fsize={MIB}", harness.command("farside"),
                                      "run", "--summary", "s.json", harness.program("posix_ways"),
                                      way, ok=False)
                self.assertIn("the host has no room for output-0", result.stderr)
                summary = json.loads((self.folder / "s.json").read_text())
                self.assertEqual(summary["outcome"], "failed")


harness.main()
