"""Asynchronous I/O that notifies overlaps with the rank. Each rank's write takes the target 1 s."""

import json

import harness

WAYS = ("sigsuspend", "sigwait", "signalfd", "pause", "sleep", "spin", "pipe", "list", "semaphore",
        "timed_semaphore", "condition", "timed_condition")


class Notices(harness.Case):
    def assert_takes(self, expected, way, seconds, ranks=1):
        run = self.simulate("posix_notices", way, seconds, ranks=ranks, options=["--trace", "t"],
                            settings={"fs.target_bandwidth": "1MBps"})
        self.assert_close(max(map(float, run.stdout.split())), expected, 0.01)
        self.farside("replay", "--summary", "again.json", "t")
        again = json.loads((self.folder / "again.json").read_text())
        self.assertEqual(again["predicted_seconds"], run.summary["predicted_seconds"])

    def test_the_rank_wakes_when_the_write_ends(self):
        for way in WAYS:
            with self.subTest(way):
                self.assert_takes(1, way, 0.75)

    def test_the_notice_comes_while_the_rank_works(self):
        for way in WAYS:
            with self.subTest(way):
                self.assert_takes(1.5, way, 1.5)

    def test_each_rank_gets_its_own(self):
        for way in WAYS:
            with self.subTest(way):
                self.assert_takes(3, way, 1.5, ranks=3)

    def test_a_notice_may_start_the_next_write(self):
        self.assert_takes(2, "chain", 0.5)
        self.assert_takes(2, "chain", 1.5)


harness.main()
