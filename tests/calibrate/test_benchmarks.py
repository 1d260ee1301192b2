"""Each option of OSU and IMB that changes what was measured is modelled or refused."""

import harness
from comparison import Benchmark


def imb(*tables: str, release: str = "Benchmarks 2021.3", options: str = "",
        part: str = "MPI-1", reductions: str = "MPI_FLOAT", layout: str = "1") -> str:
    """A run of IMB, after a remark that puts `layout` ranks on each node."""
    return "\n".join([
        f"# Ranks per node: {layout}" if layout else "", "#-----",
        f"#    Intel(R) MPI {release}, {part} part", "#-----", "# Calling sequence was: ", "",
        f"# ./IMB {options}", "", "# Minimum message length in bytes:   0",
        f"# MPI_Datatype for reductions    :   {reductions}", *tables,
        "# All processes entering MPI_Finalize", "12 seconds of the job's time were used", ""])


def table(name: str, ranks: object, *sizes: object, calls: int = 1000) -> str:
    """The results of one benchmark, whose mean time is 3 us. A size may be a whole row."""
    names, times = ("t[usec] Mbytes/sec", "3.00 9.00") if name.startswith("Ping") else (
        "t_min[usec]  t_max[usec]  t_avg[usec]", "1.00 4.00 3.00")
    rows = [size if isinstance(size, str) else f"  {size} {calls} {times}" for size in sizes]
    return "\n".join(["", f"# Benchmarking {name} ", f"# #processes = {ranks}",
                      "# ( 6 additional processes waiting in MPI_Barrier)", "#-----",
                      f"  {'#bytes' if sizes else ''} #repetitions  {names}",
                      *(rows or [f"  {calls} {times}"])])


# Each message between nodes then takes 2 ms, over two links, and all else is next to nothing.
SLOW_LINKS, HOP = {"tree:lat": "1ms"}, 2e-3


class Osu(Benchmark):
    def test_the_window_follows_the_release(self):
        for title, remark, window in [("MPI_Put Bandwidth Test v5.3.2", "", 32),
                                      ("MPI_Get Bandwidth Test v4.4", "", 32),
                                      ("MPI_Put Bandwidth Test v5.4.1", "", 64),
                                      ("MPI_Put Bandwidth Test v7.0-site1", "", 64),
                                      ("MPI Bandwidth Test v5.3.2", "", 64),
                                      ("MPI Bandwidth Test v7.3", "# Window size: 16", 16)]:
            with self.subTest(title):
                # The window's messages share one round trip over four links of 1 ms.
                self.assert_predicted(f"# OSU {title}\n{remark}\n8 1.00\n", [4e-3 / window],
                                      {"tree:lat": "1ms"})

    def test_a_title_without_a_version_is_noted(self):
        self.assertIn("Window size: 32", self.compare("# OSU MPI_Put Bandwidth Test\n8 1\n").stderr)

    def test_the_datatype_decides_whether_the_nic_serves_it(self):
        settings = {"rma.hardware_types": "int64", "rma.handler_time": "1ms"}
        for test, version, remark, in_software in [
                ("Accumulate", 5.3, "", True), ("Fetch_and_op", 5.3, "", False),
                ("Fetch_and_op", 7.4, "# Datatype: MPI_CHAR.", True),
                ("Accumulate", 7.4, "# Datatype: MPI_FLOAT.", True),
                ("Compare_and_swap", 7.4, "# Datatype: MPI_INT.", True)]:
            with self.subTest(test=test, remark=remark):
                text = f"# OSU MPI_{test} latency Test v{version}\n{remark}\n8 1.00\n"
                seconds, = self.column("predicted_seconds", text, settings)
                self.assertEqual(float(seconds) > 1e-3, in_software)

    def test_refusals(self):
        latency, put = "# OSU MPI Latency Test v7.4\n", "# OSU MPI_Put Latency Test v7.4\n"
        self.assert_refused((text + "\n8 1.00\n", cause) for text, cause in [
            ("# OSU One Sided MPI_Put latency Test v3.3", "cannot be used"),
            ("# OSU MPI-CUDA Latency Test v7.4", "cannot be used"),
            (latency + "8 1.0\n# OMB Python MPI Allreduce Latency Test", "cannot be used"),
            (latency + "# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)", "device"),
            (latency + "# Size  Avg Latency(us)  Transmit Size", "without -D"),
            (latency + "# Size  Latency (ms)", "Latency (us)"),
            (latency + "# Size  Latency (us)  Validation\n4 1.00 Fail", "failed its validation"),
            (latency + "# Window size: 8", "only a bandwidth test"),
            (put + "# Size  Latency (us)  Validation", "without -c"),
            (put + "# Synchronization: MPI_Win_flush_local", "-s flush")])


class OsuCollectives(Benchmark):
    ALLREDUCE = "# OSU MPI Allreduce Latency Test v5.3.2\n# Size  Avg Latency(us)\n8 3.00\n"
    LATENCY = "# OSU MPI Latency Test v7.4\n8 1.00\n"

    def test_the_options_and_the_remarks_place_the_ranks(self) -> None:
        self.options = "--ranks", 4, "--ranks-per-node", 1
        text = "".join(remark + self.ALLREDUCE for remark in
                       ["", "# Ranks: 8\n", "#ranks-per-node = 4\n"])
        self.assert_predicted(text, [2 * HOP, 3 * HOP, HOP], SLOW_LINKS)

    def test_the_mean_is_read_whatever_else_is_printed(self) -> None:
        self.options = "-n", 4, "--ranks-per-node", 1
        more = "Min Latency(us) Max Latency(us) Iterations"
        text = (f"# OSU MPI Barrier Latency Test v7.4\n# Avg Latency(us) {more}\n"
                "   2.50 1.00 4.00 1000\n# OSU MPI Barrier Latency Test\n# Avg Latency(us)\n 7.25\n"
                f"# OSU MPI Broadcast Latency Test v7.4\n# Size Avg Latency(us) {more}\n"
                "16 3.00 1.00 4.00 1000\n")
        self.assertEqual(self.column("measured_seconds", text), ["2.5e-06", "7.25e-06", "3e-06"])
        barrier = self.column("predicted_seconds", text, SLOW_LINKS)[0]
        self.assert_close(float(barrier), 2 * HOP, 0.01)

    def test_every_blocking_collective_is_its_own_work(self) -> None:
        self.options = "-n", 3, "--ranks-per-node", 2
        tests = {"Broadcast": "bcast", "All-to-All Personalized Exchange": "alltoall",
                 "All-to-Allv Personalized Exchange": "alltoallv",
                 **{name: name.lower() for name in
                    ["Gather", "Gatherv", "Scatter", "Scatterv", "Allgather", "Allgatherv",
                     "Reduce", "Allreduce", "Reduce_scatter", "Reduce_scatter_block"]}}
        text = "".join(f"# OSU MPI {title} Latency Test v7.4\n# Datatype: MPI_INT.\n64 1.00\n"
                       for title in tests)
        self.assertEqual(self.column("name", text), [
            f"{test} (apart{'+int' * ('reduce' in test)}) 64 B by 3 ranks on 2 nodes"
            for test in tests.values()])

    def test_a_title_in_colour_or_from_a_web_page_still_begins_its_table(self) -> None:
        self.options = "-n", 2, "--ranks-per-node", 1
        for title in "\x1b[1m# OSU MPI Gather Latency Test\x1b[0m", \
                     "#\u00a0OSU MPI Gather\u00a0Latency Test":
            names = self.column("name", f"{self.ALLREDUCE}{title}\n8\u00a0 1.00\n")
            self.assertEqual([name.split()[0] for name in names], ["allreduce", "gather"])

    def test_a_remark_says_that_the_root_moved(self) -> None:
        self.options = "-n", 2, "--ranks-per-node", 1
        text = "# OSU MPI Gather Latency Test v7.4\n# Root: rotate\n8 1.00\n"
        self.assertIn("rotate", self.column("name", text)[0])

    def test_a_pair_shares_a_node_only_if_that_is_clear(self) -> None:
        text = f"{self.LATENCY}# Ranks per node: 2\n{self.LATENCY}"
        self.assertEqual(self.column("name", text),
                         ["pingpong 8 B between nodes", "pingpong 8 B within a node"])

    def test_an_option_that_no_row_needs_is_noted(self) -> None:
        self.options = "--ranks", 8
        self.assertIn("--ranks is not used", self.compare(self.LATENCY).stderr)

    def test_questions_and_refusals(self) -> None:
        placed = "# Ranks: 8\n# Ranks per node: 4\n"
        self.assert_refused([
            (self.ALLREDUCE, "how many ranks ran this?"),
            ("# Ranks: 8\n" + self.ALLREDUCE, "how many of these 8 ranks shared a node?"),
            ("# Ranks: eight\n" + self.ALLREDUCE, "whole number"),
            (placed + self.ALLREDUCE + self.LATENCY, "did the two ranks of this test share"),
            (placed + self.ALLREDUCE + "# Root: rotate", "no option -k"),
            *((placed + f"# OSU MPI{title} Latency Test v7.4\n8 1.00", "cannot be used")
              for title in [" Non-blocking Allreduce", " Allreduce Persistent", "-CUDA Allreduce",
                            " All-to-Allw Personalized Exchange"])])


class Imb(Benchmark):
    def check(self, text: str, *hops: float) -> None:
        self.assert_predicted(text, [count * HOP for count in hops], SLOW_LINKS)

    def test_each_table_runs_on_the_ranks_that_took_part(self) -> None:
        text = imb(table("PingPong", 2, 0, 8), table("PingPingAnySource", 2, 8),
                   table("Exchange", 2, 8), table("Allreduce", 2, 0, 8), table("Allreduce", 8, 8),
                   table("Barrier", 4))
        self.check(text, 1, 1, 1, 1, 1, 3, 2)
        self.assertEqual(set(self.column("measured_seconds", text)), {"3e-06"})

    def test_a_ring_has_the_mean_of_its_ranks(self) -> None:
        # One message in four crosses between nodes.
        self.check(imb(table("Sendrecv", 8, 8), layout="4"), 1 / 4)

    def test_the_release_and_the_options_decide_how_calls_follow_each_other(self) -> None:
        # With no barriers, a root that stays runs ahead, and one that moves waits for a crossing.
        bcast = table("Bcast", 2, 8, calls=10)
        for text in [imb(bcast, options="-sync off"),
                     imb(bcast, release="Benchmarks 4.1 Update 1", options="-root_shift off")]:
            self.assertLess(float(self.column("predicted_seconds", text, SLOW_LINKS)[0]), HOP / 10)
        self.check(imb(bcast, options="-sync 0 -root_shift\n#      on"), 1)
        self.check(imb(bcast, release="Benchmark Suite V3.2.4"), 1)
        # The root leaves each barrier a crossing after the other rank, which so waits for two.
        self.check(imb(bcast), 1)
        self.assertIn("(apart)", self.column("name", imb(bcast, release="Benchmarks 2017"))[0])

    def test_the_size_of_reduce_scatter_follows_the_release(self) -> None:
        for release, size in [("2018 Update 1", 1), ("2019", 1), ("2019 Update 1", 4),
                              ("2021.11", 4)]:
            text = imb(table("Reduce_scatter", 4, 1024), release=f"Benchmarks {release}",
                       reductions="MPI_DOUBLE")
            self.assertIn(f"double) {size} KiB by 4", self.column("name", text)[0])

    def test_a_mapped_pair_is_where_its_ranks_are(self) -> None:
        self.check(imb(table("PingPong", "2; rank order (rowwise):\n#  0  4", 8), layout="4"), 1)

    def test_within_node_places_every_table(self) -> None:
        self.options = "--within-node",
        self.assertEqual(self.column("name", imb(table("Alltoall", 6, 8), layout="")),
                         ["alltoall (apart) 8 B by 6 ranks on 1 node"])

    def test_other_work_is_left_out_by_name(self) -> None:
        text = imb(table("Uniband", 2, 8), table("Multi-Bcast", 2, 8), table("Reduce", 1, 8),
                   table("Gather", "4; rank order (rowwise):\n# 0 2\n#\n# 1 3", 8),
                   table("Alltoall", 2, 8, "16 time-out.; Time limit", "32 out-of-mem.; needed X"))
        text += imb(table("PingPong", 2, 8), part="IMB-P2P")
        text += imb(table("Unidir_put", 2, 8), part="MPI-RMA", options="-aggregate_mode multimode")
        warnings = self.compare(text).stderr
        for name in ["Uniband", "Multi-Bcast", "1 process", "-map", "time-out", "out-of-mem",
                     "IMB-P2P", "MPI-RMA"]:
            self.assertRegex(warnings, f"in.txt: (.*{name}.*left out|.*left out.*{name})")
        self.assertEqual(self.column("name", text), ["alltoall (apart) 8 B by 2 ranks on 2 nodes"])

    def test_questions_and_refusals(self) -> None:
        pair = table("PingPong", 2, 8)
        self.assert_refused([
            (imb(pair, layout=""), "how many of these 2 ranks shared a node?"),
            *((imb(pair, options=option), option.split()[0]) for option in
              ["-off_cache -1", "-imb_barrier on", "-contig_type resize", "-load a.yaml",
               "-mem_alloc_type device", "-new 1", "-sync maybe"]),
            (imb(pair, reductions="MPI_BYTE"), "-red_data_type"),
            (pair, "whole output"),
            (imb(pair).replace("Calling sequence", "Ran"), "whole output"),
            (imb(pair).replace("Mbytes/sec", "Mbytes/sec defects"), "checking of its data"),
            (imb(pair).replace("t[usec]", "t[msec]"), "head of the table"),
            (imb(pair).replace("3.00 9.00", "3.00"), "cut short"),
            (imb(pair).replace("3.00", "3,00"), "not as IMB prints it")])


harness.main()
