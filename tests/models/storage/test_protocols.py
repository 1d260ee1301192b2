"""What clients and servers do for shared, small and direct writes, against hand arithmetic."""

import harness
from storage_case import COMMIT, KIB, MIB, REQUEST, Case, read, turns, write

TARGET, PAGE = 100e6, 4096
# Only the target's bytes take time, until a test names another cost.
BARE = {"type": "lustre", "targets": 1, "target_bandwidth": "100MBps", "target_latency": 0,
        "commit_time": 0, "request_time": 0, "revoke_time": 0, "process_bandwidth": "unlimited",
        "client_bandwidth": "unlimited", "file_bandwidth": "unlimited",
        "server_bandwidth": "100GBps"}


class Bare(Case):
    def bare(self, *steps, **how):
        run = self.script(*steps, **{**BARE, **how})
        run.counts = run.used["/"]
        return run


class PartialPages(Bare):
    def test_a_write_first_reads_each_page_that_it_has_part_of(self):
        self.existing("old", MIB)
        for kind in ("lustre", "gpfs"):
            for base, size, pages in ((0, PAGE, 0), (0, 100, 1), (100, 100, 1), (100, PAGE, 2),
                                      (100, 47008, 2), (100, PAGE - 100, 1)):
                run = self.bare("open:old", f"base:{base}", "time",
                                write(size, 8, 0, 16 * PAGE), "time", type=kind,
                                target_latency="10ms")
                self.assertEqual(run.counts["bytes_read"], 8 * pages * PAGE, (kind, base, size))
                self.assertAlmostEqual(run.times[1], 8 * pages * (10e-3 + PAGE / TARGET),
                                       delta=5e-4)

    def test_but_not_past_the_end_of_the_file(self):
        run = self.bare("open:new", "base:100", write(100, 8, 0, 16 * PAGE), "sync")
        self.assertEqual(run.counts["bytes_read"], 0)

    def test_nor_a_page_that_the_node_has(self):
        self.existing("old", MIB)
        self.assertEqual(self.bare("open:old", write(64, 128, 0)).counts["bytes_read"], 2 * PAGE)

    def test_the_server_reads_them_for_direct_writes_and_for_beegfs(self):
        self.existing("old", MIB)
        for how, path in (({}, "old:direct"), ({"type": "beegfs", "stripe_count": 1}, "old")):
            run = self.bare(f"open:{path}", "base:512", "time", write(PAGE, 8, 0, 16 * PAGE),
                            "sync", "time", target_latency="10ms", **how)
            self.assertEqual(run.counts["bytes_read"], 16 * PAGE)
            self.assert_close(run.times[1], 8 * (2 * 10e-3 + 3 * PAGE / TARGET), 0.01)


class Commits(Bare):
    def test_a_sync_commits_once_and_only_what_is_new(self):
        run = self.bare("open:f", "time", write(MIB, 8), "sync", "time", "sync", "time",
                        commit_time="50ms")
        self.assert_close(run.times[1], 8 * MIB / TARGET + 50e-3, 0.01)
        self.assertLess(run.times[2], 1e-4)

    def test_each_synchronous_write_commits(self):
        run = self.bare("open:f:sync", "time", write(MIB, 8), "time", commit_time="50ms")
        self.assert_close(run.times[1], 8 * (MIB / TARGET + 50e-3), 0.01)

    def test_those_who_come_during_a_commit_share_the_next(self):
        run = self.bare("open:f-%", "time", write(PAGE, 1, 0), "sync", "time", ranks=16,
                        commit_time="50ms")
        self.assert_close(run.times[1], 2 * 50e-3, 0.01)

    def test_a_write_lock_that_changes_hands_commits_but_a_token_does_not(self):
        for kind, commit in (("lustre", 50e-3), ("gpfs", 0)):
            run = self.bare(*turns(11, write(MIB, 1, 0)), ranks=2, type=kind, commit_time="50ms")
            self.assert_close(sum(run.times[1:]), 10 * (MIB / TARGET + commit), 0.02)

    def test_a_read_lock_that_changes_hands_does_not(self):
        self.existing("f", MIB)
        run = self.bare("open:f", "only:0", read(MIB, 1), "time", "only:1", write(MIB, 1, 0),
                        "time", ranks=2, commit_time="50ms")
        self.assertEqual(run.counts["lock_revocations"], 1)
        self.assertLess(run.times[1], 1e-3)


class Locks(Bare):
    # Ranks 1 and 2 both wait for rank 0's lock, so rank 1's ends at 128 MiB, where rank 2's begins.
    # Rank 1 writes 3 MiB under it, and then takes rank 2's for one page at 256 MiB.
    TWO_LOCKS = ["open:f", "only:0", write(PAGE, 1), "time", "only:2", "sleep:100", "all",
                 write(PAGE, 1, 64 * MIB), "sync", "time", "only:1", f"base:{64 * MIB}",
                 write(3 * MIB, 1, 0), f"base:{256 * MIB}", write(PAGE, 1, 0), "time"]

    def rival_at(self, offset):
        """The locks that rank 0's write there calls back, and the bytes that they flush."""
        before, after = (self.bare(*self.TWO_LOCKS, *more, ranks=3, revoke_time="5ms").counts
                         for more in ([], ["only:0", f"base:{offset}", write(PAGE, 1), "time"]))
        return [after[key] - before[key] for key in ("lock_revocations", "lock_flushed_bytes")]

    def test_a_lock_takes_only_its_own_range_with_it(self):
        self.assertEqual(self.rival_at(300 * MIB), [1, PAGE])
        self.assertEqual(self.rival_at(100 * MIB), [1, 3 * MIB])

    def test_beside_a_granted_lock_it_does_not_grow_downward(self):
        self.assertEqual(self.rival_at(200 * MIB), [0, 0])

    def test_two_nodes_trade_a_lock_for_ever_and_more_settle(self):
        """A lock stops only at another that is held or asked for. Of two nodes, the one that has
        just lost it has neither."""
        def revocations(ranks, calls):
            steps = [step for call in range(calls) for step in
                     (f"base:{call * MIB}", write(MIB, 1, 1024 * MIB), "time")]
            return self.bare("open:f", "time", *steps, ranks=ranks).counts["lock_revocations"]
        self.assertGreaterEqual(revocations(2, 32) - revocations(2, 16), 16)
        self.assertEqual(revocations(8, 32), revocations(8, 16))

    def test_direct_writes_take_no_locks(self):
        run = self.bare(*turns(10, write(MIB, 1, 0), "f:direct"), ranks=2, revoke_time="50ms")
        self.assertEqual(run.counts["lock_revocations"], 0)
        self.assert_close(sum(run.times[1:]), 9 * MIB / TARGET, 0.01)

    def test_but_they_call_back_the_lock_of_a_cached_write(self):
        run = self.bare("only:0", "open:f", write(MIB, 1, 0), "time", "only:1", "open:f:direct",
                        write(MIB, 1, 0), "time", ranks=2, revoke_time="50ms")
        self.assert_close(run.times[1], 2 * MIB / TARGET + 50e-3, 0.01)

    def test_an_append_locks_every_stripe(self):
        how = {"ranks": 2, "targets": 4, "stripe_count": 4, "revoke_time": "5ms"}
        self.existing("log", 0)
        run = self.bare(*turns(11, write(PAGE, 1, 0), "log:append"), **how)
        self.assertEqual(run.counts["lock_revocations"], 10 * 4)
        self.assert_close(sum(run.times[1:]), 10 * (4 * 5e-3 + PAGE / TARGET), 0.01)
        self.assertEqual(self.bare(*turns(11, write(PAGE, 1, 0)), **how).counts["lock_revocations"],
                         10)


class Media(Bare):
    def seconds(self, medium, stride):
        run = self.script("open:f:direct", write(PAGE, 1, 0), "time", f"base:{stride}",
                          write(PAGE, 100, 0, stride), "time", type="lustre", medium=medium)
        return run.times[1] / 100

    def test_a_small_direct_write_to_flash(self):
        self.assert_close(self.seconds("flash", MIB), 100e-6 + REQUEST + PAGE / 1e9 + COMMIT, 0.03)

    def test_a_disk_commits_in_two_turns_and_seeks_in_a_jump_and_half_a_turn(self):
        turn = 60 / 7200
        self.assert_close(self.seconds("disk", PAGE), 2 * turn, 0.01)
        self.assert_close(self.seconds("disk", MIB), 2 * turn + 8.2e-3 + turn / 2, 0.01)

    def test_the_ten_disks_of_a_target_seek_side_by_side(self):
        self.existing("f", 64 * MIB)
        run = self.script("open:f:direct", "time", read(PAGE, 32, MIB, 8 * PAGE), "time", ranks=64,
                          type="lustre", medium="disk")
        self.assert_close(run.times[1], 64 * 32 * (8.2e-3 + 60 / 7200 / 2) / 10, 0.02)

    def test_small_requests_are_limited_by_their_number(self):
        self.existing("f", 64 * MIB)
        run = self.script("open:f:direct", "time", read(512, 256, MIB), "time", ranks=64,
                          type="lustre")
        self.assert_close(run.times[1], 64 * 256 * (REQUEST + 512 / 1e9), 0.02)


class Servers(Bare):
    def test_a_servers_cache_serves_another_node(self):
        steps = ["open:f", "only:0", write(MIB, 64, 0), "sync", "time", "only:1", read(MIB, 64, 0)]
        for cache, from_target in (("128MiB", 0), ("16MiB", 64), (0, 64)):
            run = self.bare(*steps, ranks=2, target_cache=cache, read_ahead="4MiB")
            self.assertEqual(run.counts["bytes_read"], from_target * MIB, cache)

    def test_it_holds_as_many_bytes_in_whatever_order_they_come(self):
        count = 70000  # of 4 KiB: 273 MiB, from the last to the first
        run = self.bare("open:f:direct", "only:0", f"base:{(count - 1) * PAGE}",
                        write(PAGE, count, 0, -PAGE), "time", "only:1", "base:0",
                        read(count * PAGE, 1, 0), ranks=2, target_cache="16GiB")
        self.assertEqual((run.counts["bytes_written"], run.counts["bytes_read"]), (count * PAGE, 0))

    def test_lustre_keeps_data_for_disks_but_not_for_flash(self):
        self.existing("f", MIB)
        for medium, times in (("disk", 1), ("flash", 2)):
            run = self.script(*turns(2, read(MIB, 1, 0), "f"), ranks=2, type="lustre",
                              medium=medium)
            self.assertEqual(run.used["/"]["bytes_read"], times * MIB)

    def test_a_server_replies_early_by_what_it_may_hold(self):
        run = self.bare("open:f", "time", write(MIB, 64), "time", "sync", "time", type="beegfs",
                        stripe_count=1, target_dirty_limit="16MiB")
        self.assert_close(run.times[1], 48 * MIB / TARGET, 0.01)
        self.assert_close(run.times[2], 16 * MIB / TARGET, 0.01)


class Clients(Bare):
    def test_the_ranks_of_a_node_share_its_rate_for_a_file(self):
        how = {"ranks": 4, "per_node": 4, "process_bandwidth": "1GBps", "file_bandwidth": "2GBps"}
        for path, bandwidth in (("shared", 2e9), ("own-%", 4e9)):
            run = self.bare(f"open:{path}", "only:0", write(1, 1), "all", "time", write(MIB, 64),
                            "time", **how)
            self.assert_close(run.times[1], 256 * MIB / bandwidth, 0.02)

    def test_cached_data_is_read_at_the_speed_of_memory(self):
        run = self.bare("open:f", write(MIB, 64), "time", read(MIB, 64), "time",
                        process_bandwidth="1GBps", options=["--set=node.copy_bandwidth=5GBps"])
        self.assert_close(run.times[1], 64 * MIB / 5e9, 0.03)

    def test_lustre_gathers_neighbouring_reads_that_wait_for_their_turn(self):
        self.existing("f", MIB)
        # Of eight ranks' reads, two leave at once. The other six leave in requests of `rpc_size`.
        for rpc_size, stride, requests in ((MIB, 1, 2 + 1), (128 * KIB, 1, 2 + 3), (MIB, 2, 8)):
            run = self.bare("open:f", "time", read(64 * KIB, 1, stride * 64 * KIB), ranks=8,
                            per_node=8, rpcs_in_flight=2, rpc_size=rpc_size, read_ahead=0)
            self.assertEqual((run.counts["requests"], run.counts["bytes_read"]),
                             (requests, 8 * 64 * KIB))

    def test_beegfs_gathers_one_ranks_writes_but_not_interleaved_ones(self):
        how = {"type": "beegfs", "stripe_count": 1, "target_latency": "10ms"}
        alone = self.bare("open:a", write(64 * KIB, 32), "close", **how)
        self.assertEqual(alone.counts["requests"], 32 * 64 // 512)
        run = self.bare("open:b", "time", write(64 * KIB, 8, 64 * KIB, 256 * KIB), "close", "time",
                        ranks=4, per_node=4, **how)
        self.assert_close(run.times[1], 32 * 10e-3, 0.02)


class Defaults(Case):
    """The quartiles of IO500's submissions of each type; see docs/accuracy.md."""

    def rate(self, kind, work, count, **fs):
        (self.folder / kind / work).mkdir(parents=True)
        run = self.script(work, count, f"{kind}/{work}", name="hard", ranks=160, per_node=16,
                          platform="fat-tree-lustre", type=kind, **fs)
        return float(run.stdout.split("rate=")[1])

    def test_own_files_over_records_in_one_file(self):
        for kind, low, high in ("lustre", 10.3, 44), ("gpfs", 13.9, 33), ("beegfs", 7.8, 22.2):
            ratio = (self.rate(kind, "easy_write", 512)
                     / self.rate(kind, "hard_write", 50, stripe_count=0))
            self.assertTrue(low < ratio < high, (kind, ratio))


harness.main()
