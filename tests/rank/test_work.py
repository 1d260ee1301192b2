"""Computing on a node's cores, caches and memory, against hand arithmetic. Times are in µs."""

import math

import harness

MIB = 2**20
PLATFORM = """<?xml version="1.0"?>
<platform version="4.1"><zone id="world" routing="Full">
  <cluster id="nodes" prefix="n" suffix="" radical="0-1023" speed="1Gf" core="8"
           bw="100GBps" lat="0s"/>
</zone></platform>
"""
NODE = {**harness.PLAIN, "node.sockets": 2, "node.stream_bandwidth": "10GBps",
        "node.memory_bandwidth": "5GBps", "node.core_stream_bandwidth": "4GBps",
        "node.core_cache_size": 0, "node.page_time": "2us"}
SWEEP = "compute time=1ms speed=1000000000 memory_time=1ms traffic=40000000"


class Node(harness.Case):
    def time(self, records, ranks=1, per_node=8, unset=(), **changes):
        settings = {**NODE, **{f"node.{key}": value for key, value in changes.items()}}
        for key in unset:
            del settings[f"node.{key}"]
        return self.replayed(records, ranks, self.write("p.xml", PLATFORM), per_node, settings)


class Cores(Node):
    def test_ranks_beyond_the_cores_share_them(self):
        for ranks in 8, 9, 12, 32:
            self.assert_close(self.time("* compute flops=1000000000", ranks, ranks),
                              1e6 * ranks / 8, 0.005)

    def test_a_rank_that_sleeps_takes_none(self):
        records = "0-7 compute time=1s\n8-15 sleep time=1s"
        self.assert_close(self.time(records, 16, 16), 1e6)

    def test_a_short_job_does_not_wait_for_the_long_ones(self):
        records = "0-7 compute time=100ms\n8 sleep time=1ms\n8 compute time=1ms\n8 sleep time=1s"
        self.assertAlmostEqual(self.time(records, 9, 9), 1e6 + 3e3 + 1e3, delta=1)

    def test_the_built_in_platform_has_64(self):
        self.assert_close(self.replayed("* compute time=1s", 256, "default", 256, {}), 4e6, 0.001)


class Memory(Node):
    def test_one_core_has_its_own_rate(self):
        self.assert_close(self.time(f"* {SWEEP}"), 40e6 / 4e3)

    def test_the_rest_of_the_time_scales_with_the_cores_speed(self):
        record = "* compute time=3ms speed=2000000000 memory_time=1ms traffic=40000000"
        self.assert_close(self.time(record), 2 * 2e3 + 40e6 / 4e3)

    def test_a_sockets_ranks_share_its_rate(self):
        for ranks, on_a_socket in (2, 2.5), (3, 3), (4, 4), (8, 4):
            self.assert_close(self.time(f"* {SWEEP}", ranks), on_a_socket * 40e6 / 10e3, 0.001)

    def test_also_if_copies_have_no_limit(self):
        self.assert_close(self.time(f"* {SWEEP}", 4, memory_bandwidth="unlimited"),
                          4 * 40e6 / 10e3, 0.001)
        self.assert_close(self.time(f"* {SWEEP}", 4, memory_bandwidth="unlimited",
                                    stream_bandwidth="unlimited"), 40e6 / 4e3)

    def test_nodes_do_not(self):
        self.assert_close(self.time(f"* {SWEEP}", 64, 1), 40e6 / 4e3)

    def test_a_rate_for_copies_alone_holds_for_computing_too(self):
        self.assert_close(self.time(f"* {SWEEP}", 4, unset=["stream_bandwidth"]), 4 * 40e6 / 5e3,
                          0.001)

    def test_a_copy_competes_with_computing(self):
        """The copy of 20 MB reads and writes as much as each of the two sweeps."""
        records = (f"0-1 {SWEEP}\n2 MPI_Send count=20000000 dest=3\n"
                   "3 MPI_Recv count=20000000 source=2")
        self.assert_close(self.time(records, 4), 3 * 40e6 / 10e3, 0.01)

    def test_what_fits_a_cache_leaves_memory_alone(self):
        record = f"* compute time=3ms speed=1000000000 memory_time=1ms traffic=40000000 " \
                 f"working_set={4 * MIB}"
        for caches, missed in (({"core_cache_size": "4MiB"}, 0), ({"cache_size": "6MiB"}, 0),
                               ({"core_cache_size": "1MiB"}, 0.75), ({"cache_size": "3MiB"}, 0.5)):
            self.assert_close(self.time(record, **caches), 2e3 + missed * 40e6 / 4e3)

    def test_ranks_divide_the_last_level(self):
        record = f"* {SWEEP} working_set={4 * MIB}"
        self.assert_close(self.time(record, 2, cache_size="6MiB"), 0.5 * 40e6 / 4e3)

    def test_a_first_touch_takes_the_nodes_time(self):
        record = "* compute time=5ms speed=1000000000 memory_time=4ms pages=1000"
        self.assert_close(self.time(record), 1e3 + 1000 * 2)

    def test_the_built_in_platforms_core_is_that_which_measured(self):
        record = "* compute time=5ms speed=50000000000 memory_time=4ms pages=10 traffic=1000000"
        self.assert_close(self.replayed(record, 1, "default", 1, {}), 5e3)

    def test_elsewhere_such_a_trace_has_that_cores_true_speed(self):
        records = "host_speed 25000000000\n* compute time=1ms speed=50000000000"
        self.assert_close(self.replayed(records, 1, "default", 1, {}), 1e3)
        self.assert_close(self.time(records), 25e3)


class Noise(Node):
    STEPS = "* loop records=2 times=200\n* compute time=1ms\n* MPI_Barrier"

    def test_there_is_none_unless_it_is_stated(self):
        self.assert_close(self.time(self.STEPS, 64, 1), 200e3, 0.001)

    def test_each_step_waits_for_the_longest_delay(self):
        """The largest of n exponential numbers has the mean 1 + 1/2 + ... + 1/n."""
        for ranks in 1, 4, 64:
            harmonic = sum(1 / n for n in range(1, ranks + 1))
            self.assert_close(self.time(self.STEPS, ranks, 1, variation=0.1),
                              200e3 * (1 + 0.1 * harmonic), 0.02)

    def test_pauses_cost_one_rank_their_share_and_many_far_more(self):
        stalls = {"stall_time": "1ms", "stall_interval": "100ms"}
        self.assert_close(self.time("* compute time=100s", **stalls), 101e6, 0.001)
        self.assert_close(self.time(self.STEPS, 128, 1, **stalls),
                          200e3 * (2 - math.exp(-1.28)), 0.06)

    def test_it_follows_the_seed(self):
        first, again, other = (self.time(self.STEPS, 4, 1, variation=0.1, seed=seed)
                               for seed in (1, 1, 2))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)


harness.main()
