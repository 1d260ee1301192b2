"""A child works beside its rank. The one target takes 1 s for each 10^6 bytes, and has no cache."""

import json
import os

import harness

SLOW = {"fs.target_bandwidth": "1MBps"}
WRITE = "dd if=/dev/zero of=out$0 bs=500000 count=4 status=none"  # 2 s
FED = 2**20 / 1e6  # the time to write what a rank feeds to its child
MONITOR = "exec >/dev/null 2>&1; while [ ! -e stop ] && echo >>log; do sleep 1; done"


class Beside(harness.Case):
    def beside(self, way, command, seconds=0, ranks=1, settings=None, **how):
        run = self.simulate("posix_beside", way, command, seconds, ranks=ranks,
                            settings={**SLOW, **(settings or {})}, **how)
        run.seconds = [float(line.split()[1]) for line in sorted(run.stdout.splitlines())]
        return run

    def assert_takes(self, expected, *arguments, **how):
        """It also replays, and all ranks take the same."""
        run = self.beside(*arguments, options=["--trace", "t"], **how)
        self.assert_close(max(run.seconds), expected, 0.01)
        again = self.replay()
        for key in "predicted_seconds", "durable_seconds":
            self.assertEqual(again[key], run.summary[key], key)
        return run

    def replay(self, *options, trace="t"):
        self.farside("replay", "--summary", "again.json", *options, trace)
        return json.loads((self.folder / "again.json").read_text())

    def test_the_waiter_wakes_at_the_later_end(self):
        self.assert_takes(2, "wait", WRITE, 1.5)
        self.assert_takes(3, "wait", WRITE, 3)

    def test_a_wait_counts_as_what_the_child_does_meanwhile(self):
        run = self.assert_takes(2.25, "wait", f"{WRITE}; sleep 0.25", 0.5)
        for summary in run.summary, self.replay():
            self.assert_close(summary["time_split_seconds"]["io"], 1.5, 0.01)
            self.assert_close(summary["time_split_seconds"]["compute"], 0.75, 0.01)

    def test_a_replay_waits_for_as_long_as_the_child_then_takes(self):
        self.assert_takes(3, "wait", f"{WRITE}; true", 3)
        self.farside("convert", "t", "--to", "text", "-o", "t.txt")
        for trace in "t", "t.txt":
            slower = self.replay("--set", "fs.target_bandwidth=0.5MBps", trace=trace)
            self.assert_close(slower["predicted_seconds"], 4, 0.01)

    def test_children_overlap_each_other_and_share_the_target(self):
        self.assert_takes(0.2, "three", "sleep 0.2")
        self.assert_takes(0.3, "wait", "sleep 0.2 & sleep 0.1; sleep 0.1; wait; sleep 0.1")
        self.assert_takes(2, "wait", f"sleep 0.2 & {WRITE}; wait")
        self.assert_takes(6, "three", WRITE)
        self.assert_takes(8, "wait", WRITE, 1, ranks=4)

    def test_one_that_nobody_awaits_loads_the_target_and_is_durable_later(self):
        run = self.assert_takes(0.5, "nobody", WRITE, 0.5)
        self.assert_close(run.summary["durable_seconds"], 2, 0.01)
        self.assert_takes(4, "wait", f"({WRITE} of=other &); {WRITE} bs=500001")

    def test_every_way_to_hear_from_it(self):
        for way in ("read", "stream", "poll", "select", "epoll", "socket", "fifo", "file",
                    "semaphore", "memory", "spinning_waits", "cut_sleep"):
            with self.subTest(way):
                signs = {"fifo": "true >fifo", "file": "true >done", "cut_sleep": "true",
                         "spinning_waits": "true", "semaphore": "true", "memory": "true"}
                self.assert_takes(2, way, f"{WRITE}; {signs.get(way, 'echo')}", 1)

    def test_it_goes_on_when_the_rank_feeds_it(self):
        self.assert_takes(1 + FED, "feeding", "cat >copy", 1)
        self.assert_takes(1 + FED, "pclose", "cat >copy", 1)
        self.assert_takes(FED, "redirection", "cat >copy")
        self.assert_takes(1.25, "feeding", "cat >/dev/null; sleep 0.25", 1, ranks=3)

    def test_a_child_gets_no_pipe_of_another_rank(self):
        seconds = self.beside("feeding", "cat >/dev/null; sleep 0.$0", ranks=3).seconds
        self.assertEqual([round(each, 2) for each in seconds], [0, 0.1, 0.2])

    def test_it_may_serve_another_rank(self):
        run = self.beside("other_rank", f"cat ask; {WRITE}; echo >answer", 1, ranks=2)
        self.assert_close(run.seconds[1], 3, 0.02)

    def test_a_signal_ends_its_sleep(self):
        self.assert_takes(0.5, "kill", "exec sleep 1000", 0.5)
        self.assert_takes(0.5, "kill", "exec sleep infinity", 0.5)

    def test_one_that_never_ends_keeps_the_ranks_pace(self):
        self.addCleanup((self.folder / "stop").touch)
        run = self.assert_takes(30.5, "nobody", MONITOR, 30.5)
        self.assertEqual(run.summary["file_systems"][0]["bytes_written"], 31)

    def test_one_that_never_ends_hides_no_deadlock(self):
        self.addCleanup((self.folder / "stop").touch)
        self.assertEqual(self.beside("deadlock", MONITOR, ok=False).summary["outcome"], "deadlock")

    def test_one_that_only_spins_is_set_aside(self):
        run = self.assert_takes(5, "kill", "while :; do :; done", 5)
        self.assertIn("has only computed", run.stderr)

    def test_more_than_the_host_may_hold_end_the_run(self):
        if os.getuid() != 0:
            self.skipTest("only root may pass a limit that is this low")

        def run(ranks, **how):
            return self.execute("prlimit", "--nproc=16", harness.command("farside"), "run", "-n",
                                ranks, "--set", "compute.mode=off", harness.program("posix_beside"),
                                "wait", "exec sleep 3", 0, **how)
        self.assert_close(max(map(float, run(8).stdout.split()[1::2])), 3, 0.01)
        self.assertRegex(run(9, ok=False).stderr,
                         "over 8 child processes at once.*\n.*rank.time_children=off")

    def test_runs_repeat(self):
        traces = set()
        for _ in range(3):
            self.beside("wait", f"{WRITE} & sleep 0.01; cp out$0 more$0; wait; rm *$0", 1, ranks=3,
                        options=["--trace", "t"])
            traces.add((self.folder / "t").read_bytes())
            (self.folder / "t").unlink()  # the shell lists the folder
        self.assertEqual(len(traces), 1)


harness.main()
