"""What measuring finds out about a program's memory. No test here depends on how long it takes."""

import json
import re
import statistics

import harness

MIB, PAGE = 2**20, 4096
MEASURED = {"compute.mode": "measured"}
# The first sixteenth of a stretch beside other processes may be recorded as plain time.
UNCOUNTED = 0.02 if harness.ISOLATION == "fiber" else 0.09


class Measured(harness.Case):
    def run_way(self, way, *options, ranks=4):
        return self.simulate("rank_memory_use", way, ranks=ranks, settings=MEASURED,
                             options=["--trace", "t.trace", *options])

    def records(self, way, *options, rank=3):
        """The fields of that rank's records of computing."""
        self.run_way(way, *options)
        self.farside("convert", "t.trace", "--to", "text", "-o", "t.txt")
        lines = re.findall(rf"^{rank} compute (.*)", (self.folder / "t.txt").read_text(), re.M)
        return [{key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", line)}
                for line in lines]

    def usual_traffic(self, way):
        """A run this short can afford few samples, and all of them may meet first touches."""
        return statistics.median(
            statistics.median(record["traffic"] for record in self.records(way)
                              if record["time"] > 20e6 and not record["pages"]) for _ in range(5))

    def test_a_byte_that_is_read_counts_once_and_one_that_is_updated_twice(self):
        for way, traffic in ("read", 8), ("update", 16), ("static", 16), ("stack", 8):
            with self.subTest(way):
                self.assert_close(self.usual_traffic(way), traffic * MIB, 0.15)

    def test_memory_that_lies_idle_is_no_traffic(self):
        self.assertLess(self.usual_traffic("compute"), MIB)

    def test_first_touches_are_counted(self):
        self.assert_close(sum(record["pages"] for record in self.records("read")),
                          32 * MIB / PAGE, UNCOUNTED)

    def test_so_are_those_of_a_transfer(self):
        """A new process also touches some dozens of pages of its libraries."""
        self.assert_close(sum(record["pages"] for record in self.records("receive")),
                          8 * MIB / PAGE, 0.05)

    def test_a_freed_block_loses_its_pages_where_glibc_would_unmap_it(self):
        """From 32 MiB it always does. A smaller one is mapped once, and then lies in the heap."""
        large, small = (sum(record["pages"] for record in self.records(way))
                        for way in ("large", "small"))
        self.assert_close(large, 4 * 40 * MIB / PAGE, UNCOUNTED)
        self.assertLess(small, 2.1 * 8 * MIB / PAGE)

    def test_local_calls_do_not_end_a_stretch(self):
        """Among processes, what passes beside other ranks is a record of its own."""
        records = self.records("pieces", "--set", "rank.isolation=fiber")
        steps = [record for record in records if record["time"] > 20e6]
        self.assertIn(len(steps), range(12, 16))

    def test_warming_passes_over_memory_that_cannot_be_read(self):
        self.assertEqual(self.run_way("locked").summary["outcome"], "ok")

    def replayed(self, *options):
        self.farside("replay", "t.trace", "--summary", "s.json", *options)
        return json.loads((self.folder / "s.json").read_text())["predicted_seconds"]

    def test_a_replay_gives_the_time_of_the_run(self):
        for options in ([], ["--platform", "archer2"], ["--set", "node.variation=0.2"],
                        ["--ranks-per-node", 2, "--set", "cluster:core=1"]):
            with self.subTest(options):
                live = self.run_way("update", *options).summary["predicted_seconds"]
                # Ranks that compute side by side may ask for memory at once, in another order.
                self.assert_close(self.replayed(), live, 1e-4)

    def test_and_applies_another_machines_memory(self):
        """Four ranks on one socket move 16 MiB in each of 12 steps, which dwarfs the rest."""
        self.run_way("update")
        seconds = self.replayed("--set=node.stream_bandwidth=10MBps", "--set=node.cache_size=0",
                                "--set=node.core_cache_size=0")
        self.assertGreater(seconds, 0.8 * 4 * 12 * 16 * MIB / 10e6)
        self.assertLess(seconds, 1.2 * 4 * (12 * 16 + 64) * MIB / 10e6)


harness.main()
