"""Loops of polls take the time that playing every turn would give, by hand arithmetic."""

import json

import harness

POLL = 100e-9
CLOCK_READ = 20e-9
NEVER = -1
POLLS = {"iprobe": 1, "status": 1, "three": 3, "sync": 1, "shared": 1}  # in a turn
COUNTERS = ("register", "global", "heap", "hidden", "mapped", "pipe", "random")
# Low enough for any loop here to pass them.
LIMITS = {"mpi.poll_limit": 20000, "rma.poll_after": 100}


class Case(harness.Case):
    def run_loop(self, *arguments, settings=None, **how):
        return self.simulate("p2p_loops", *arguments, settings={**LIMITS, **(settings or {})},
                             timeout=60, **how)

    def loop(self, *arguments, **how):
        """The loop's seconds and its count."""
        self.summary = (result := self.run_loop(*arguments, **how)).summary
        self.assertNotIn("warning", result.stderr)
        seconds, count = result.stdout.split()
        return float(seconds), int(count)

    def assert_cheap(self, most_calls):
        self.assertLess(sum(call["count"] for call in self.summary["calls"].values()), most_calls)

    def assert_within(self, seconds, earliest, latest):
        self.assertTrue(earliest - 1e-9 <= seconds <= latest, (earliest, seconds, latest))


class LoopsThatEndByThemselves(Case):
    def test_every_turn_takes_its_polls(self):
        for counter in COUNTERS:
            for poll, polls in POLLS.items():
                for delay in 10, NEVER:
                    with self.subTest(counter=counter, poll=poll, delay=delay):
                        seconds, _ = self.loop(counter, poll, 25000, delay)
                        self.assert_close(seconds, 25000 * polls * POLL)

    def test_many_ranks_together_pass_the_limit(self):
        self.assert_close(self.loop("heap", "iprobe", 5000, NEVER, ranks=33)[0], 5000 * POLL)

    def test_reads_of_a_window(self):
        each = self.loop("register", "get", 10, NEVER)[0] / 10
        for counter in COUNTERS:
            for delay in 10, NEVER:
                with self.subTest(counter=counter, delay=delay):
                    self.assert_close(self.loop(counter, "get", 30000, delay)[0], 30000 * each)

    def test_a_wait_counts_all_its_turns(self):
        for counter in "register", "global", "heap":
            seconds, count = self.loop(counter, "iprobe", 1e9, 0.005)
            self.assertAlmostEqual(count, seconds / POLL, delta=1)
            self.assert_close(seconds, 0.005, 1e-3)

    def test_turns_until_a_time_are_all_counted(self):
        for poll, turn in ("iprobe", POLL), ("nothing", CLOCK_READ):
            _, count = self.loop("wtime-count", poll, 0.005, 10)
            self.assertAlmostEqual(count, 0.005 / turn, delta=101)

    def test_a_given_clock_time_holds_for_every_read(self):
        _, count = self.loop("wtime-count", "nothing", 0.001, 10,
                             settings={"compute.clock_time": "5ns"})
        self.assertAlmostEqual(count, 0.001 / 5e-9, delta=1)

    def test_the_clock_moves_in_a_loop_that_times_its_turns(self):
        seconds, instant = self.loop("timed", "iprobe", 60000, 10)
        self.assertEqual(instant, 0)
        self.assert_close(seconds, 60000 * POLL)

    def test_a_count_that_follows_a_wait(self):
        seconds, _ = self.loop("then-count", "shared", 50000, 0.1)
        self.assert_within(seconds, 0.1 - 1e-6 + 50000 * POLL, 0.1 * (1 + 1 / 256) + 50000 * POLL)


class LoopsThatOnlyWait(Case):
    def test_news_ends_the_wait_within_a_turn(self):
        for poll, polls in {"iprobe": 1, "status": 1, "three": 3, "sync": 1, "load": 1}.items():
            with self.subTest(poll):
                prompt = self.loop("wait", poll, 0, 1e-5)[0] - 1e-5
                seconds, _ = self.loop("wait", poll, 0, 100)
                self.assertAlmostEqual(seconds, 100 + prompt, delta=polls * POLL)
                self.assert_cheap(5000)

    def test_a_large_heap_does_not_make_it_dear(self):
        for settings in {}, {"io.data": "discard"}:
            self.assert_close(self.loop("large", "iprobe", 0, 100, settings=settings)[0], 100)
            self.assert_cheap(5000)

    def test_another_tracer_gets_no_stops(self):
        run = [harness.command("farside"), "run", "-n", 2, harness.program("p2p_loops")]
        told = self.execute("strace", "-f", "-e", "trace=none", *run, "wait", "iprobe", 0, 0.001)
        self.assertNotIn("SIGTRAP", told.stderr)

    def test_the_same_with_every_turn_played(self):
        for poll in "status", "sync", "three":
            for delay in 0.0012, 0.00120013, 0.00120024, 0.00120035:
                skipped, played = (self.loop("wait", poll, 0, delay,
                                             settings={"mpi.skip_waits": how})
                                   for how in ("on", "off"))
                self.assertEqual(skipped, played)

    def test_memory_that_another_rank_changes(self):
        for poll, part in ("shared", 256), ("get", 1024):
            with self.subTest(poll):
                self.assert_within(self.loop("wait", poll, 0, 10)[0], 10 - 1e-6, 10 + 10 / part)
                self.assert_cheap(40000)

    def test_a_timeout(self):
        for clock in "wtime", "day", "milliseconds":
            for poll in "iprobe", "three", "sync":
                for delay in 1000, NEVER:
                    with self.subTest(clock=clock, poll=poll, delay=delay):
                        self.assert_within(self.loop(clock, poll, 2, delay)[0], 2, 2 + 2 / 256)
                        self.assert_cheap(50000)

    def test_a_long_timeout_is_no_deadlock(self):
        self.assert_within(self.loop("wtime", "iprobe", 3600, NEVER, ranks=9)[0], 3600, 3615)

    def test_each_of_many_timeouts_is_as_exact_as_one(self):
        for poll in "iprobe", "nothing":
            for total in 0.002, 0.02, 0.1, 0.3:
                with self.subTest(poll=poll, total=total):
                    seconds, _ = self.loop("timeouts", poll, total, 10)
                    self.assert_within(seconds, total, total * (1 + 1 / 256) + 100 * POLL)

    def test_a_wait_for_the_clock_alone(self):
        for clock in "wtime", "day":
            self.assert_within(self.loop(clock, "nothing", 0.5, 10)[0], 0.5, 0.5 + 2e-6)

    def test_measured_computing_does_not_make_it_dear(self):
        seconds, _ = self.loop("wait", "iprobe", 0, 100, settings={"compute.mode": "measured"})
        self.assert_close(seconds, 100, 1e-3)
        self.assert_cheap(20000)


class EndlessLoops(Case):
    def test_one_that_changes_nothing_is_a_deadlock(self):
        for poll in *POLLS, "get":
            for mode in "off", "measured":
                with self.subTest(poll=poll, mode=mode):
                    result = self.run_loop("wait", poll, 0, NEVER, ranks=4, ok=False,
                                           settings={"compute.mode": mode})
                    self.assertEqual(result.summary["outcome"], "deadlock")

    def test_so_is_one_that_watches_the_clock_for_over_a_day(self):
        result = self.run_loop("wtime", "iprobe", 1e9, NEVER, ok=False)
        self.assertEqual(result.summary["outcome"], "deadlock")
        self.assertGreater(result.summary["predicted_seconds"], 86400)

    def test_one_that_counts_is_given_up_by_name(self):
        for poll in "iprobe", "get":
            result = self.run_loop("register", poll, 1e18, NEVER, ranks=3, ok=False)
            self.assertEqual(result.summary["outcome"], "failed")
            self.assertRegex(result.stderr, r"p2p_loops.c:\d+.*gave up.* 200000 times")


class Replays(Case):
    def replay(self, trace):
        self.farside("replay", trace, "--summary", "replayed.json", *harness.set_options(LIMITS))
        self.summary = json.loads((self.folder / "replayed.json").read_text())
        return self.summary

    def test_skipped_turns_are_in_the_trace(self):
        """Rank 0 ends last, so the run's time is its loop's."""
        timeouts = [("wtime", poll, 2, NEVER) for poll in ("iprobe", "three", "sync")]
        waits = [("wait", poll, 0, 2) for poll in ("iprobe", "sync", "get")]
        for loop, poll, number, delay in timeouts + waits:
            with self.subTest(loop=loop, poll=poll):
                live = self.run_loop(loop, poll, number, delay, options=["--trace", "t"]).summary
                self.assert_close(self.replay("t")["predicted_seconds"], live["predicted_seconds"])
                self.assert_cheap(500000)

    def test_a_counted_loop_is_exact_and_cheap(self):
        self.write("t.txt", "farside-trace 1\nranks 2\n* loop records=2 times=1e9\n"
                            "* MPI_Iprobe source=0 tag=1 flag=0\n"
                            "* MPI_Iprobe source=0 tag=2 flag=0\n")
        self.assert_close(self.replay("t.txt")["predicted_seconds"], 2e9 * POLL, 1e-12)
        self.assert_cheap(10000)


if __name__ == "__main__":
    harness.main()
