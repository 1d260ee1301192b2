"""Each known effect of a parallel file system, against hand arithmetic."""

import harness
from storage_case import COMMIT, KIB, MIB, REQUEST, Case, read, turns, write, zone

LUSTRE = {"type": "lustre", "targets": 16, "target_bandwidth": "100MBps"}
TARGET = 100e6


class Timed(Case):
    def seconds(self, *steps, path="file", **how):
        """The time of the steps and a sync, on a new file."""
        (self.folder / "file").unlink(missing_ok=True)
        self.last = self.script(f"open:{path}", "time", *steps, "sync", "time", **how)
        return self.last.times[-1]


class Stripes(Timed):
    def test_bandwidth_grows_with_stripes_until_the_client_saturates(self):
        for stripes, bandwidth in ((1, 100e6), (2, 200e6), (4, 400e6), (8, 500e6), (16, 500e6)):
            seconds = self.seconds(write(MIB, 2048), **LUSTRE, stripe_count=stripes,
                                   client_bandwidth="500MBps")
            self.assert_close(2048 * MIB / seconds, bandwidth, 0.03)

    def test_or_until_the_servers_links_do(self):
        for stripes, bandwidth in ((2, 200e6), (4, 400e6), (16, 600e6)):
            seconds = self.seconds(write(MIB, 2048), **LUSTRE, stripe_count=stripes, servers=2,
                                   server_bandwidth="300MBps", rpc_size="1MiB")
            self.assert_close(2048 * MIB / seconds, bandwidth, 0.02)

    def test_one_stripe_is_flat_however_many_write(self):
        for ranks in (1, 4, 32):
            seconds = self.seconds(write(MIB, 256 // ranks), ranks=ranks, **LUSTRE)
            self.assert_close(256 * MIB / seconds, TARGET, 0.02)
            self.assertEqual(self.last.used["/"]["targets_used"], 1)

    def test_files_of_their_own_spread_over_the_targets(self):
        seconds = self.seconds(write(MIB, 64, 0), path="own-%", ranks=16, **LUSTRE)
        self.assert_close(seconds, 64 * MIB / TARGET, 0.02)

    def test_one_slow_target_holds_back_a_collective(self):
        how = {"name": "storage_collective", "ranks": 8, "stripe_count": 8, **LUSTRE}
        self.assert_close(self.script(**how).times[0], 16 * MIB / TARGET, 0.05)
        slow = self.script(**how, slow_targets="3=0.1")
        self.assert_close(slow.times[0], 16 * MIB / (0.1 * TARGET), 0.02)


class Locks(Timed):
    def test_aligned_writers_keep_their_locks_and_others_trade_them(self):
        how = {"ranks": 4, "stripe_count": 4, **LUSTRE, "revoke_time": "5ms"}

        def rounds(piece):
            """32 rounds of 4 MiB in step, as in a collective write."""
            (self.folder / "file").unlink(missing_ok=True)
            steps = []
            for base in range(0, 128 * MIB, 4 * MIB):
                steps += [f"base:{base}", write(piece, MIB // piece, piece, 4 * piece), "time"]
            run = self.script("open:file", *steps, "sync", "time", **how)
            return sum(run.times), run.used["/"]["lock_revocations"]

        aligned, revocations = rounds(MIB)
        self.assert_close(aligned, 32 * MIB / TARGET, 0.03)
        self.assertEqual(revocations, 0)
        # Four nodes write each stripe, and its lock changes hands at least once for each round.
        shared, revocations = rounds(256 * KIB)
        self.assertGreaterEqual(revocations, 32 * 4)
        self.assertGreater(shared, 32 * (MIB / TARGET + 5e-3))

    def test_each_change_of_hands_costs_a_flush_and_a_revocation(self):
        run = self.script(*turns(21, write(MIB, 1, 0)), ranks=2, **LUSTRE, revoke_time="5ms")
        self.assertEqual(run.used["/"]["lock_revocations"], 20)
        self.assertEqual(run.used["/"]["lock_flushed_bytes"], 20 * MIB)
        self.assert_close(sum(run.times[1:]),
                          20 * (MIB / TARGET + 5e-3 + COMMIT + MIB / 2e9), 0.03)

    def test_ranks_of_one_node_share_its_locks(self):
        self.seconds(write(KIB, 64, KIB, 8 * KIB), ranks=8, per_node=8, **LUSTRE)
        self.assertEqual(self.last.used["/"]["lock_revocations"], 0)

    def test_readers_share(self):
        self.write("input", "x" * MIB)
        run = self.script("open:input", read(KIB, 64, 0), ranks=8, **LUSTRE)
        self.assertEqual(run.used["/"]["lock_revocations"], 0)

    def test_a_token_is_split_where_an_extent_lock_is_lost(self):
        steps = turns(6, write(MIB, 1, 64 * MIB))
        for kind, revocations in (("gpfs", 1), ("lustre", 5), ("beegfs", 0)):
            run = self.script(*steps, ranks=2, type=kind, targets=1)
            self.assertEqual(run.used["/"]["lock_revocations"], revocations, kind)

    def test_tokens_cover_whole_blocks(self):
        for block, revocations in (("1MiB", 1), ("4MiB", 5)):
            run = self.script(*turns(6, write(MIB, 1)), ranks=2, type="gpfs", stripe_size=block)
            self.assertEqual(run.used["/"]["lock_revocations"], revocations)


class Caches(Timed):
    def test_a_cached_write_returns_early_and_sync_pays(self):
        run = self.script("open:file", "time", write(MIB, 256), "time", "sync", "time", **LUSTRE)
        self.assert_close(run.times[1], 256 * MIB / 2e9, 0.01)
        self.assert_close(run.times[1] + run.times[2], 256 * MIB / TARGET, 0.01)

    def test_a_writer_runs_ahead_only_by_the_dirty_limit(self):
        for limit in ({"dirty_limit": "64MiB"}, {"client_dirty_limit": "64MiB"}):
            run = self.script("open:file", "time", write(MIB, 256), "time", **LUSTRE, **limit)
            self.assert_close(run.times[1], (256 - 64) * MIB / TARGET, 0.01)
            self.assertEqual(run.summary["unwritten_bytes"], 64 * MIB)

    def test_small_writes_are_gathered_unless_they_are_direct(self):
        how = {**LUSTRE, "target_latency": "10ms"}
        self.seconds(write(64 * KIB, 128), **how)
        self.assertEqual(self.last.used["/"]["requests"], 2)
        seconds = self.seconds(write(64 * KIB, 128), path="file:direct", **how)
        self.assert_close(seconds, 128 * (10e-3 + 64 * KIB / TARGET + COMMIT), 0.01)

    def test_requests_in_flight_hide_latency(self):
        for flight in (1, 4):
            seconds = self.seconds(write(MIB, 256), type="lustre", target_latency="100ms",
                                   target_bandwidth="100GBps", rpcs_in_flight=flight)
            self.assert_close(seconds, 64 / flight * 0.1, 0.02)

    def test_nfs_flushes_at_close_and_lustre_does_not(self):
        steps = ["open:file", write(MIB, 64), "close", "time"]
        nfs = self.script(*steps, type="nfs", target_bandwidth="100MBps")
        self.assert_close(nfs.times[0], 64 * MIB / TARGET, 0.01)
        self.assert_close(self.script(*steps, **LUSTRE).times[0], 64 * MIB / 2e9, 0.02)

    def test_read_ahead_hides_latency(self):
        self.existing("input", 256 * MIB)
        steps = ["open:input", read(256 * KIB, 1024), "time"]
        how = {**LUSTRE, "target_latency": "5ms"}
        self.assert_close(self.script(*steps, **how).times[0], 256 * MIB / TARGET, 0.02)
        each = 5e-3 + 256 * KIB * (1 / TARGET + 1 / 2e9)
        self.assert_close(self.script(*steps, **how, read_ahead=0).times[0], 1024 * each, 0.02)

    def test_a_node_reads_a_file_once_if_it_fits(self):
        self.existing("input", 64 * MIB)
        steps = ["open:input", read(MIB, 64, 0), "time", read(MIB, 64, 0)]
        for cache, times in (("1GiB", 1), ("32MiB", 2)):
            run = self.script(*steps, ranks=8, per_node=4, **LUSTRE, read_cache=cache)
            self.assertEqual(run.used["/"]["bytes_read"], 2 * times * 64 * MIB)

    def test_another_nodes_write_spoils_the_cache(self):
        self.existing("input", MIB)
        look = ["only:0", "open:input", read(MIB, 1), "close", "time"]
        change = ["only:1", "open:input", write(MIB, 1, 0), "close", "time"]
        for kind in ("lustre", "gpfs", "nfs"):
            run = self.script(*look, *look, *change, *look, ranks=2, type=kind, target_cache=0)
            self.assertEqual(run.used["/"]["bytes_read"], 2 * MIB, kind)


class Devices(Timed):
    def test_seeks_and_requests(self):
        how = {"target_bandwidth": "100MBps", "target_latency": 0, "seek_time": "8ms",
               "request_time": "1ms"}
        each = MIB / TARGET + 1e-3
        self.assert_close(self.seconds(write(MIB, 64), **how), 64 * each + 8e-3, 0.02)
        self.assert_close(self.seconds(write(MIB, 64, 0, 2 * MIB), **how), 64 * (each + 8e-3), 0.02)

    def test_a_target_slows_as_clients_interleave(self):
        for ranks, doublings in ((1, 0), (4, 2), (16, 4)):
            seconds = self.seconds(write(4 * MIB, 512 // ranks), ranks=ranks,
                                   target_bandwidth="100MBps", interleave_penalty=0.1)
            self.assert_close(seconds, 2048 * MIB / TARGET * (1 + 0.1 * doublings), 0.01)

    def test_background_load(self):
        seconds = self.seconds(write(MIB, 128), **LUSTRE, background_load=0.75)
        self.assert_close(seconds, 4 * 128 * MIB / TARGET, 0.01)

    def test_stalls(self):
        how = {**LUSTRE, "stall_time": "10ms", "stall_interval": "30ms"}
        seconds = self.seconds(write(4 * MIB, 1024), **how)
        self.assert_close(seconds, 4096 * MIB / TARGET * 40 / 30, 0.03)

    def test_variation_is_seeded(self):
        first, again, other = (
            self.seconds(write(4 * MIB, 1024), **LUSTRE, variation=0.5, seed=seed)
            for seed in (1, 1, 2)
        )
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)
        self.assert_close(first, 1.5 * 4096 * MIB / TARGET, 0.04)

    def test_a_full_target_refuses_until_a_file_goes(self):
        fill = [write(MIB, 20), write(MIB, 4), "close"]
        run = self.script("open:a", *fill, "unlink:a", "open:b", *fill, target_capacity="10MiB")
        self.assertEqual(run.stdout.splitlines(), ["full after 10"] * 2)


class BurstBuffers(Timed):
    def check_fills(self, **kind):
        zones = zone("bb", mount="/bb", targets=1, target_bandwidth="4GBps", drain_to="/scratch",
                     target_capacity="256MiB", process_bandwidth="unlimited", rpc_size="1MiB",
                     target_read_bandwidth="400GBps", server_bandwidth="100GBps", **kind)
        zones += zone("scratch", mount="/scratch", **{**LUSTRE, "targets": 1})
        fits = self.seconds(write(32 * MIB, 8), zones=zones)
        self.assert_close(fits, 256 * (MIB / 4e9 + REQUEST) + COMMIT, 0.03)
        self.assertFalse(self.last.used["/bb"]["buffer_filled"])
        overflows = self.seconds(write(32 * MIB, 32), zones=zones)
        self.assert_close(overflows, (1024 - 256) * MIB / TARGET, 0.01)
        self.assertTrue(self.last.used["/bb"]["buffer_filled"])

    def test_a_shared_one_fills(self):
        self.check_fills(type="burst_buffer")

    def test_one_in_each_node_fills(self):
        self.check_fills(type="local")


if __name__ == "__main__":
    harness.main()
