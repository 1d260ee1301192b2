"""Each cost against a figure worked out by hand, in nanoseconds."""

import harness
import scripted

WAY = 2000  # between two nodes; each byte adds 1
IN_NODE = 100  # between two ranks of a socket; ten bytes add 1
INJECT = 100
SMALL = INJECT + WAY + 8 + WAY  # a put or get of 8 bytes, and its reply
HANDLER = 200 + INJECT  # serving in software, and sending the reply
BIG = 100000
OPEN, CLOSE = f"lock_all({scripted.NOCHECK})", "unlock_all"


class Case(scripted.Case):
    settings = {"network.envelope": "0B", "network.message_rate": 0}

    def assert_times(self, expected, *scripts, **how):
        result = self.play(*scripts, **how)
        times = self.printed(result, "time")
        self.assertEqual(len(times), len(expected), times)
        for time, figure in zip(times, expected):
            self.assertAlmostEqual(time, figure, delta=1, msg=f"{times} != {expected}")
        return result.summary["rma"]

    def assert_alone(self, expected, steps, *others, **how):
        """Times rank 0, in an epoch that costs no messages."""
        return self.assert_times(expected, f"0: {OPEN} {steps} {CLOSE}", *others, **how)


class Synchronisation(Case):
    def test_lock_and_unlock_are_round_trips_unless_asserted_away(self):
        self.assert_times([INJECT + 2 * WAY, SMALL + INJECT + 2 * WAY, 0, SMALL],
                          "0: lock(1) time put(1,8) unlock(1) time",
                          "0: lock(1,1024) time put(1,8) unlock(1) time")

    def test_the_lock_queue_is_fair(self):
        hold, hand_over = 50000, INJECT + 2 * WAY
        first = hand_over + 2 * hold + hand_over
        waiters = [("lock", first), ("lock", first), ("xlock", first + hold + hand_over),
                   ("lock", first + 2 * (hold + hand_over))]
        scripts = [f"{i}: sleep({10 * i}) {kind}(5) time sleep(50) unlock(5)"
                   for i, (kind, _) in enumerate(waiters, 1)]
        rma = self.assert_times([time for _, time in waiters], "0: xlock(5) sleep(100) unlock(5)",
                                *scripts, ranks=6)
        self.assertEqual(rma["lock_waits"]["count"], 4)
        longest = waiters[3][1] - WAY - (40000 + INJECT + WAY)
        self.assert_close(rma["lock_waits"]["longest_seconds"], longest * 1e-9)

    def test_lock_all(self):
        script = "0: lock_all time put(1,8) flush(1) time unlock_all time"
        free_node = {"node_overhead": "0s", "ranks": 5}
        everyone = 4 * INJECT + 2 * WAY
        self.assert_times([everyone, SMALL, everyone], script, lock_all="eager", **free_node)
        self.assert_times([IN_NODE, SMALL, INJECT + 2 * WAY], script, **free_node)
        in_turn = IN_NODE + 4 * (INJECT + 2 * WAY)
        self.assert_times([in_turn, SMALL, in_turn], script, lock_all="eager", lock_batch=1,
                          **free_node)

    def test_a_lazy_lock_waits_for_an_exclusive_one(self):
        self.assert_times([2 * (INJECT + 2 * WAY) + 100000],
                          "0: sleep(10) lock_all 3*sum(2,8) flush(2) time unlock_all",
                          "1: xlock(2) sleep(100) unlock(2)", ranks=3, atomic_time="0s",
                          accumulate_bandwidth="unlimited")

    def test_post_start_complete_wait(self):
        started = 10000 + INJECT + WAY
        self.assert_times([started, SMALL + INJECT, started + SMALL + INJECT + WAY],
                          "0: start(1) time put(1,8) complete time",
                          "1: sleep(10) post(0) wait time")
        self.assert_times([0, 0, INJECT + WAY], "0: start(1,1024) time complete",
                          "1: post(0,1024) time wait time")

    def test_a_fence_completes_operations_and_then_is_a_barrier(self):
        barrier = self.printed(self.play("*: barrier time"), "time")[0]
        self.assert_times([barrier, SMALL + barrier] * 2, "*: fence time", "0: put(1,8)",
                          "1: put(0,8)", "*: fence time")

    def creation(self, window, **how):
        calls = self.play(window=window, **how).summary["calls"]
        return calls[f"MPI_Win_{window}"]["mean_rank_seconds"] * 1e9

    def test_setting_up_a_window(self):
        costs = {"window_overhead": "7us", "window_peer_time": "100ns", "segment_overhead": "20us"}
        for window, extra in ("create", 7000 + 5 * 100), ("allocate", 7000 + 5 * 100 + 20000):
            self.assert_close(self.creation(window, ranks=5, **costs) -
                              self.creation(window, ranks=5), extra)

    def test_a_new_windows_addresses_are_gathered(self):
        """A rank copies its own 100 bytes, and sends and receives one message."""
        self.assert_close(self.creation("create", window_exchange="100B") - self.creation("create"),
                          10 + 100 + WAY + 100 + 100)


class Nic(Case):
    def test_injection_and_flush_overheads(self):
        for name in "put", "get":
            self.assert_alone([300, 2 * WAY + 8 + 70], f"{name}(1,8) time flush(1) time",
                              overhead="300ns", flush_overhead="70ns")

    def test_operations_overlap_their_completion(self):
        self.assert_alone([SMALL + 900, 2 * INJECT + SMALL + 900],
                          "put(1,8) flush(1) time 3*get(1,8) flush(1) time",
                          completion_time="900ns")
        self.assert_times([INJECT + 2 * WAY + 900], "0: lock(1) time unlock(1)",
                          completion_time="900ns")

    def test_an_accumulate_under_its_targets_lock(self):
        """The call takes the lock and then makes the round trip. A holder keeps others out for
        two round trips."""
        alone = INJECT + 2 * WAY + WAY + 8 + 51 + WAY
        self.assert_times([alone, alone + 51 + 4 * WAY], f"1-2: {OPEN} sum(0,8) time {CLOSE}",
                          ranks=3, atomic_lock="target", network__envelope="0B")
        self.assert_alone([INJECT], "put(1,8) time", atomic_lock="target")

    def test_protocols(self):
        costs = {"inline_limit": "100B", "eager_limit": "1000B", "eager_overhead": "30ns",
                 "bounce_bandwidth": "2GBps", "rendezvous_overhead": "700ns"}
        extras = {100: 0, 102: 30 + 51, 1000: 30 + 500, 1001: 700}
        for name in "put", "get":
            steps = " ".join(f"{name}(1,{size}) flush(1) time" for size in extras)
            times = [INJECT + extra + 2 * WAY + size for size, extra in extras.items()]
            self.assert_alone(times, steps, **costs)
            self.assert_alone([*times[:3], times[3] + 2 * WAY], steps, handshake="on", **costs)

    def test_local_completion(self):
        self.assert_alone([INJECT + 50, 2 * WAY + 1000, INJECT + BIG, INJECT + BIG, SMALL],
                          f"put(1,1000) flush_local(1) time flush(1) time "
                          f"put(1,{BIG}) flush_local(1) time flush(1) mark "
                          f"rput(1,{BIG}) wait_request time flush(1) mark "
                          "rget(1,8) wait_request time")

    def test_queue_depth(self):
        self.assert_alone([2 * INJECT + SMALL], "3*put(1,8) flush(1) time")
        self.assert_alone([3 * SMALL], "3*put(1,8) flush(1) time", queue_depth=1)

    def test_the_ranks_of_a_node_share_its_message_rate(self):
        result = self.play(f"0-3: {OPEN} 100*put(4,8) flush(4) time {CLOSE}", ranks=8, per_node=4,
                           network__message_rate="1e6")
        self.assertAlmostEqual(max(self.printed(result, "time")), 399 * 1000 + SMALL, delta=1000)

    def test_outstanding_copies_within_a_node_take_turns_on_the_origins_core(self):
        for path in {"window": "allocate"}, {"window": "create", "shared_memory": "allocated"}:
            for step in "put", "get":
                with self.subTest(step, **path):
                    steps = " ".join(f"10*{step}({target},{10 * BIG})" for target in (1, 2, 3))
                    result = self.play(f"0: lock_all time {steps} flush_all time unlock_all",
                                       ranks=4, per_node=4, **path)
                    self.assert_close(self.printed(result, "time")[1], 30 * BIG, 0.01)

    def test_origins_copy_into_one_mapped_window_side_by_side(self):
        result = self.play(f"1-3: {OPEN} put(0,{10 * BIG}) flush(0) time {CLOSE}", ranks=4,
                           per_node=4)
        self.assert_close(max(self.printed(result, "time")), BIG, 0.05)

    def test_atomics_are_serialised_at_their_target(self):
        first = INJECT + 2 * (WAY + 8)
        result = self.play(f"1-4: {OPEN} fetch(0) flush(0) time {CLOSE}", ranks=5,
                           atomic_time="1us")
        self.assertEqual(sorted(round(time) for time in self.printed(result, "time")),
                         [first + 1001 * turn for turn in range(1, 5)])
        rma = result.summary["rma"]
        self.assertEqual(rma["queue_waits"]["count"], 3)
        self.assertEqual(rma["hottest_targets"], [{"rank": 0, "operations": 4, "bytes": 32}])

    def test_accumulate_bandwidth(self):
        self.assert_alone([INJECT + 2 * WAY + BIG + 50 + BIG / 4], f"sum(1,{BIG}) flush(1) time",
                          accumulate_bandwidth="4GBps")

    def test_unordered_accumulates_may_overtake(self):
        steps = "fsum(1,8) rget_sum(1) wait_request time"
        narrow = {"hardware_types": "int64"}
        self.assert_alone([1e6 + HANDLER + 1 + 51 + WAY + 8], steps, "1: sleep(1000)", **narrow)
        self.assert_alone([INJECT + SMALL + 51 + 8], steps, "1: sleep(1000)", **narrow,
                          window="allocate,accumulate_ordering=none")


class Progress(Case):
    def test_three_kinds(self):
        put = "put(1,8) flush(1) time", "1: sleep(1000)"
        self.assert_alone([SMALL], *put)
        self.assert_alone([SMALL + 700 + 300 + INJECT], *put, progress="thread",
                          hardware_operations="none", thread_delay="700ns", handler_time="300ns")
        self.assert_alone([SMALL + HANDLER], put[0], progress="target")
        rma = self.assert_alone([1e6 + HANDLER + WAY], *put, progress="target")
        self.assertEqual(rma["progress_waits"]["count"], 1)
        self.assert_close(rma["progress_waits"]["seconds"], (1e6 - INJECT - WAY - 8) * 1e-9)

    def test_what_waits_for_the_target(self):
        steps = {"put": "put(1,8)", "get": "get(1,8)", "sum": "sum(1,8)", "max": "max(1,8)",
                 "fsum": "fsum(1,8)", "fetch": "fetch(1)", "swap": "swap(1)",
                 "scatter": "scatter(1,16)", "gather": "gather(1,16)"}
        script = " ".join(f"{step} flush(1) time" for step in steps.values())
        for settings, slow in [
            ({}, "scatter"),
            ({"hardware_layouts": "any"}, ""),
            ({"hardware_operations": "put, atomic"}, "get sum max fsum scatter"),
            ({"hardware_reductions": "max+min"}, "sum fsum fetch scatter"),
            ({"hardware_types": "double"}, "sum max fetch swap scatter"),
            ({"hardware_windows": "create,dynamic"}, " ".join(steps)),
        ]:
            result = self.play(f"0: {OPEN} {script} {CLOSE}", progress="thread", thread_delay="1ms",
                               **settings)
            times = zip(steps, self.printed(result, "time"))
            self.assertEqual(" ".join(name for name, time in times if time > 1e6), slow, settings)

    def test_locks_in_software(self):
        self.assert_times([1e6 + HANDLER + WAY], "0: lock(1) time unlock(1)", "1: sleep(1000)",
                          hardware_operations="put,get")

    def test_each_run_of_a_layout_in_hardware(self):
        self.assert_alone([5 * INJECT + 2 * WAY + 40], "scatter(1,40) flush(1) time",
                          hardware_layouts="any")


class Core(Case):
    """Software takes the core of its target."""

    settings = {**Case.settings, "rma.progress": "target", "rma.handler_time": "900ns",
                "rma.accumulate_bandwidth": "unlimited"}
    SERVE = 900 + INJECT

    def test_only_operations_on_data_cost_the_origin_more(self):
        self.assert_times([INJECT + 2 * WAY + self.SERVE, INJECT + 300],
                          "0: lock(1) time put(1,8) time unlock(1)", software_overhead="300ns")
        self.assert_alone([50 + 70], "put(1,8) time", per_node=2, node_software_overhead="70ns")

    def test_a_call_serves_what_has_arrived_before_it_does_its_own_work(self):
        self.assert_alone([3 * self.SERVE + INJECT], "sleep(100) mark put(1,8) time",
                          f"1: {OPEN} 3*put(0,8) {CLOSE}")

    def test_a_brief_call_leaves_later_arrivals_to_the_next(self):
        """Puts arrive every 100 ns from 2,108 ns on. The poll from 2,050 ns meets only the first,
        and its rank then sleeps with the other nine unserved."""
        slow_poll = {"overhead": "100ns", "mpi__poll_time": "150ns"}
        self.assert_times([2108 + self.SERVE, 2108 + self.SERVE + 50000 + 9 * self.SERVE + WAY],
                          f"0: {OPEN} sleep(2) sync time sleep(50) {CLOSE}",
                          f"1: {OPEN} 10*put(0,8) flush(0) time {CLOSE}", **slow_poll)

    def stream(self, step, count, *targets):
        """The time of one step on the slowest rank, as ranks 0, 1, ... each repeat it."""
        scripts = [f"{rank}: {OPEN} {count}*{step.format(target)} flush_all time {CLOSE}"
                   for rank, target in enumerate(targets)]
        result = self.play(*scripts, per_node=2, node_overhead="100ns", handler_time="300ns",
                           node_software_overhead="300ns")
        return max(self.printed(result, "time")) / count

    def test_one_way_both_ways_and_on_oneself(self):
        """As on MPICH: one way the two cores work side by side, and otherwise each does both. But
        a rank's own bytes are copied only once."""
        for step, each_side, own in ("sum({},8)", 400, 2), (f"get({{}},{10 * BIG})", BIG, 1):
            for targets, sides in ((1,), 1), ((1, 0), 2), ((0,), own):
                with self.subTest(step, targets=targets):
                    self.assert_close(self.stream(step, 200, *targets), sides * each_side, 0.02)

    def test_a_progress_thread_leaves_the_core_alone(self):
        self.assert_alone([INJECT], "sleep(3) mark put(1,8) time", f"1: {OPEN} 9*put(0,8) {CLOSE}",
                          progress="thread", hardware_operations="none", thread_delay="0s")


class Node(Case):
    def test_what_is_not_mapped_is_a_message(self):
        handler = 200 + 50
        self.assert_times([50 + 2 * IN_NODE + handler, 50 + IN_NODE + 1, 50 + handler],
                          "0: lock(1) time put(1,10) flush(1) time unlock(1) mark lock(0) time "
                          "unlock(0)", per_node=2, mapped_operations="put,get")

    def test_the_transport_stands_in_for_the_nic(self):
        """A put is then spared the library's 70 and 200 ns. An accumulate, which the NIC lacks,
        is not."""
        how = dict(per_node=2, mapped_operations="none", hardware_operations="put,get",
                   node_software_overhead="70ns", accumulate_bandwidth="unlimited")
        bare = 50 + 2 * IN_NODE + 1 + 50
        for emulation, put in ("on", bare), ("off", bare + 70 + 200):
            self.assert_alone([put, bare + 70 + 200],
                              "put(1,8) flush(1) time sum(1,8) flush(1) time",
                              node_emulation=emulation, **how)

    def test_a_mapped_window_needs_no_protocol_where_others_have_messages(self):
        self.assert_alone([50 + IN_NODE + 100, 50 + IN_NODE + BIG / 10],
                          f"put(1,1000) time put(1,{BIG}) time", per_node=2,
                          shared_memory="allocated", node_eager_overhead="1us",
                          node_rendezvous_overhead="5us")

    def test_the_ranks_of_a_node_share_one_mutex(self):
        """A new holder fetches two cache lines. Rank 1 finds it held, though for another target,
        and rank 5 on the next node does not."""
        hold, lines = 2001, 2 * IN_NODE
        own = 50 + IN_NODE + 1 + hold
        self.assert_times([own, own + 700 + lines + hold, own, 1000 + own + lines], f"*: {OPEN}",
                          "0: sum(2,8) time", "1: sleep(1) sum(3,8) time sum(3,8) time",
                          "5: sleep(1) sum(6,8) time", f"*: {CLOSE}", ranks=8, per_node=4,
                          atomic_lock="node", atomic_time="2us", mutex_wait_time="700ns",
                          node__sockets=1)

    def test_a_rank_that_polls_is_slow_to_notice(self):
        """After the longer wait, its turns are being skipped."""
        costs = {"notice_time": "400ns", "nic_notice_time": "1us", "per_node": 2}
        for wait in 3, 300:
            landed = wait * 1000 + 50 + IN_NODE + 0.8 + 51
            scripts = f"*: {OPEN}", "0: spin_sync time", f"1: sleep({wait}) raise(0)", f"*: {CLOSE}"
            self.assert_times([landed + 400], *scripts, **costs)
            self.assert_times([landed + 1400], *scripts, ranks=3, **costs)

    def test_a_mapped_copy_needs_neither_reply_nor_target(self):
        for name in "put", "get":
            self.assert_alone([50 + IN_NODE + BIG / 10, 0], f"{name}(1,{BIG}) time flush(1) time",
                              "1: sleep(1000)", per_node=2, hardware_operations="none")

    def test_protocols(self):
        costs = {"node_overhead": "400ns", "node_inline_limit": "100B", "node_eager_limit": "1000B",
                 "node_eager_overhead": "30ns", "node_bounce_bandwidth": "2GBps",
                 "node_rendezvous_overhead": "700ns"}
        extras = {100: 0, 1000: 30 + 500, 1010: 700}
        self.assert_alone([400 + extra + IN_NODE + size / 10 for size, extra in extras.items()],
                          " ".join(f"put(1,{size}) flush(1) time" for size in extras),
                          per_node=2, **costs)

    def test_only_allocated_windows_may_be_mapped(self):
        for window, time in ("allocate", 50 + IN_NODE + 1), ("create", 1e6 + 200 + 50 + IN_NODE):
            self.assert_alone([time], "put(1,10) flush(1) time", "1: sleep(1000)", per_node=2,
                              shared_memory="allocated", window=window)

    def test_another_socket_is_dearer(self):
        self.assert_alone([50 + IN_NODE + 300 + BIG / 5], f"put(2,{BIG}) time", ranks=4, per_node=4,
                          node__cross_socket_latency="300ns", node__cross_socket_bandwidth="5GBps")

    def test_copies_share_the_memory_bandwidth(self):
        result = self.play(f"*: {OPEN}", f"0: put(1,{BIG}) time", f"1: put(0,{BIG}) time",
                           f"*: {CLOSE}", per_node=2, node__memory_bandwidth="10GBps")
        self.assertAlmostEqual(max(self.printed(result, "time")), 50 + IN_NODE + 2 * BIG / 10,
                               delta=1)

    def test_turned_off_it_is_the_nic(self):
        self.assert_alone([700], "put(1,8) time", per_node=2, shared_memory="off", overhead="700ns")
        self.assert_alone([SMALL], "put(1,8) flush(1) time", per_node=2, shared_memory="off")

    def test_packing(self):
        self.assert_alone([INJECT + 4 + 4 * 5], "gather(1,40) time")


class Registration(Case):
    settings = {**Case.settings, "rma.register_overhead": "1us", "rma.register_page_time": "200ns",
                "rma.deregister_page_time": "100ns"}
    MISS = 1000 + 25 * 200  # BIG is 25 pages

    def test_the_cache_keeps_the_most_recent_buffers(self):
        steps = " ".join(f"put(1,{BIG},0,{n * BIG}) time flush(1) mark" for n in (0, 1, 0, 2, 0, 1))
        evict = self.MISS + 25 * 100
        rma = self.assert_alone([INJECT + t for t in (self.MISS, self.MISS, 0, evict, 0, evict)],
                                steps, registration_cache="200KiB")
        self.assertEqual(rma["registration_cache"], {"hits": 2, "misses": 4})
        self.assertEqual(rma["peak_window_bytes"], {"total": 2 << 20, "one_rank": 1 << 20})
        self.assertEqual(rma["peak_registered_bytes"]["one_rank"], (1 << 20) + 200 * 1024)

    def test_what_does_not_fit_is_bounced(self):
        self.assert_alone([INJECT + BIG / 2], f"get(1,{BIG}) time", registration_cache="64KiB",
                          bounce_bandwidth="2GBps")

    def test_memory_from_mpi_is_registered_once(self):
        self.assert_alone([1000 + 13 * 200, INJECT, 13 * 100],
                          f"alloc({BIG}) time put(1,50000,0,8) time flush(1) mark dealloc time",
                          page_size="8KiB")


class Device(Case):
    def assert_device(self, expected, steps, *others, **how):
        self.assert_alone(expected, steps, *others, **how,
                          window="allocate,farside_memory_kind=device")

    def test_the_direct_path_overlaps_the_network(self):
        for name in "put", "get":
            steps = f"{name}(1,{BIG}) flush(1) time"
            self.assert_device([INJECT + 2 * WAY + BIG + 500], steps, device_bandwidth="4GBps")
            self.assert_device([INJECT + WAY + 2 * BIG + 900], steps, device_bandwidth="0.5GBps",
                               device_latency="900ns")

    def test_the_staged_path_follows_it(self):
        copy = 3000 + BIG / 4 + 500
        staged = {"device_path": "staged", "device_bandwidth": "4GBps",
                  "device_stage_overhead": "3us"}
        for name in "put", "get":
            steps = f"{name}(1,{BIG}) flush(1) time"
            self.assert_device([INJECT + 2 * WAY + BIG + n * copy for n in (1, 2)],
                               f"{steps} use_window {steps}", **staged)

    def test_the_standard_key(self):
        self.assert_alone([SMALL + 500], "put(1,8) flush(1) time",
                          window="create,mpi_assert_memory_alloc_kinds=cuda:device")


class Cache(Case):
    settings = {**Case.settings, "rma.cache": "on", "rma.inline_limit": "1KiB"}
    HIT = 20

    def miss(self, lines=1):
        return self.HIT + INJECT + 2 * WAY + 64 * lines

    @staticmethod
    def gets(*offsets):
        return " ".join(f"get(1,8,{offset}) flush_local(1) time" for offset in offsets)

    def test_a_get_fetches_whole_lines(self):
        rma = self.assert_alone([self.miss(), self.HIT, self.miss(), self.miss(2)],
                                self.gets(0, 56, 60, 2108))
        self.assertEqual((rma["cache"]["hits"], rma["cache"]["misses"]), (1, 3))
        self.assert_alone([self.miss(2), self.HIT], self.gets(0, 120), cache_line_size="128B")

    def test_read_ahead_to_the_end_of_the_page_and_then_beyond(self):
        steps = f"{self.gets(0, 64, 128, 192, 1016)} sleep(10) mark {self.gets(1024 + 512)}"
        on = [*[self.miss()] * 3, self.miss(13), self.HIT + INJECT, self.HIT + INJECT]
        self.assert_alone(on, steps)
        self.assert_alone([self.miss()] * 6, steps, cache_read_ahead="off")
        self.assert_alone(on[:4], self.gets(960, 896, 832, 768))

    def test_what_invalidates(self):
        for between, others, hit in [("flush(1)", "", True), ("sync", "", False),
                                     ("recv(1)", "send(0)", False), ("send(1)", "recv(0)", True),
                                     ("barrier", "barrier", False),
                                     ("peek(1,8,99) flush(1)", "", False),
                                     (f"{CLOSE} {OPEN}", "", False)]:
            self.assert_alone([self.miss(), self.HIT if hit else self.miss()],
                              f"{self.gets(0)} {between} mark {self.gets(0)}", f"1: {others}")
        for origin, target in ("fence get(1,8) fence", "fence fence"), \
                              ("start(1) get(1,8) complete", "post(0) wait"), \
                              ("lock(1) get(1,8) unlock(1)", ""):
            rma = self.play(f"0: {origin} {origin}", f"1: {target} {target}").summary["rma"]
            self.assertEqual((rma["cache"]["hits"], rma["cache"]["misses"]), (0, 2))

    def test_write_behind_sends_each_dirty_run_once(self):
        puts = " ".join(f"put(1,8,{offset})" for offset in (16, 0, 8, 500))
        rma = self.assert_alone([4 * self.HIT, INJECT + SMALL + 16], f"{puts} time flush(1) time")
        self.assertEqual((rma["cache"]["puts"], rma["cache"]["write_backs"]), (4, 2))

    def test_limits(self):
        self.assert_alone([35, 35 + INJECT], "put(1,8) time put(1,8,1024) time",
                          cache_dirty_pages=1, cache_time="35ns")
        self.assert_alone([self.miss()] * 3, self.gets(0, 1024, 0), cache_pages=1)
        self.assert_alone([INJECT + 2 * WAY + 512] * 2, "get(1,512) flush(1) time " * 2,
                          cache_page_size="512B")


if __name__ == "__main__":
    harness.main()
