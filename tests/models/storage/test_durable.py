"""When the data of a run is on the targets, and how much of their work lies within the run."""

import json
import re

import harness
from storage_case import MIB, Case, write, zone

TIERS = (zone("flash", mount="/flash", type="burst_buffer", targets=1, drain_to="/disk")
         + zone("disk", mount="/disk", type="lustre", targets=1, target_bandwidth="10MBps"))


class Durable(Case):
    def test_a_cache_hides_the_target_from_the_predicted_time_only(self):
        for kind in ("lustre", "local"):
            for bandwidth in (1e6, 1e8):
                summary = self.script("open:f", write(MIB, 64), type=kind,
                                      target_bandwidth=f"{bandwidth:.0f}Bps").summary
                self.assertLess(summary["predicted_seconds"], 0.04)
                self.assert_close(summary["durable_seconds"], 64 * MIB / bandwidth, 0.01)

    def test_it_is_when_a_sync_would_have_returned_but_for_its_commit(self):
        steps = ["open:f-%", write(100000, 50, 0)]
        for kind in ("lustre", "gpfs", "beegfs", "nfs", "local"):
            for model in ("queue", "flow"):
                how = dict(ranks=3, type=kind, target_bandwidth="10MBps", commit_time=0,
                           options=["--set", f"network.model={model}"])
                synced = self.script(*steps, "sync", **how).summary
                self.assertEqual(synced["durable_seconds"], synced["predicted_seconds"])
                self.assert_close(self.script(*steps, **how).summary["durable_seconds"],
                                  synced["predicted_seconds"], 1e-3)

    def test_a_run_that_writes_nothing_is_durable_at_its_end(self):
        run = self.script("sleep:1000")
        self.assertEqual(run.summary["durable_seconds"], run.summary["predicted_seconds"])
        self.assertNotIn("durable", run.stderr)

    def test_a_burst_buffer_drains(self):
        run = self.script("open:f", write(MIB, 64), "sync", zones=TIERS)
        self.assertEqual(run.summary["undrained_bytes"], 64 * MIB)
        self.assert_close(run.summary["durable_seconds"], 64 * MIB / 10e6, 0.01)
        self.assertIn("64 MiB left to drain", run.stderr)

    def test_a_removed_file_is_not_written_out(self):
        """But for the 2 requests of 1 MiB that are under way."""
        how = dict(targets=1, target_bandwidth="1MBps", rpc_size="1MiB", rpcs_in_flight=2)
        kept = ["open:kept", write(MIB, 5), "close"]
        for kind in ("lustre", "local"):
            for ending in (["close", "unlink:f"], ["unlink:f", "close"],
                           ["close", "open:g", "close", "rename:g:f"]):
                summary = self.script("open:f", write(MIB // 2, 129), *ending, *kept, type=kind,
                                      **how).summary
                self.assert_close(summary["durable_seconds"], (2 + 5) * MIB / 1e6, 0.01)
        still_open = self.script("open:f", write(MIB, 64), "unlink:f", "sync", type="local", **how)
        self.assert_close(still_open.summary["predicted_seconds"], 64 * MIB / 1e6, 0.01)

    def test_nor_drained(self):
        """But for the first 2 writes, which are under way."""
        run = self.script("open:f", write(MIB, 64), "close", "unlink:f", "open:kept",
                          write(MIB, 16), zones=TIERS, rpcs_in_flight=2)
        self.assertEqual(run.summary["undrained_bytes"], (2 + 16) * MIB)
        self.assert_close(run.summary["durable_seconds"], (2 + 16) * MIB / 10e6, 0.02)

    def test_data_that_can_never_drain(self):
        run = self.script("open:f", write(MIB, 64), zones=TIERS,
                          options=["--set", "disk:fs.target_capacity=32MiB"])
        self.assertNotIn("durable_seconds", run.summary)
        self.assertIn("/disk is full", run.summary["durable_error"])
        self.assertIn("durable: never", run.stderr)

    def test_what_follows_the_end_is_in_no_output(self):
        steps, how = ["open:f", write(MIB, 64)], dict(type="lustre", target_bandwidth="1MBps")
        summary = self.script(*steps, **how).summary
        causes = summary["critical_path"]["seconds_by_cause"]
        self.assert_close(sum(causes.values()), summary["predicted_seconds"], 1e-12)
        self.assertEqual(summary["jobs"][0]["end_seconds"], summary["predicted_seconds"])


class WithinTheRun(Case):
    def test_bytes_and_busy_time(self):
        """The target takes a second for each request of 4 MiB, from when the first is full."""
        run = self.script("sleep:7500000", "open:f", write(MIB, 64), "sleep:2500000",
                          type="lustre", target_bandwidth="4MiBps", options=["--report", "r.html"])
        used, whole = run.used["/"], run.summary["predicted_seconds"]
        self.assertEqual((used["bytes_written"], used["unwritten_bytes"]), (8 * MIB, 56 * MIB))
        self.assert_close(used["target_list"][0]["busy_seconds"], whole - 7.5, 0.01)
        self.assert_close(used["busiest_target_fraction"], 0.25, 0.02)
        self.assertIn("wrote 8 MiB and read 0 B on 1 of 16 targets, the busiest 25%", run.stderr)

        page = (self.folder / "r.html").read_text()
        data = json.loads(re.search(r"id='runs'[^>]*>(.*?)</script>", page, re.S)[1])[0]
        (chart,) = data["usage"]["targets"]["busiest"]
        slots = [int(percent) for percent in chart["percents"].split()]
        self.assertAlmostEqual(sum(slots) / len(slots), 25, delta=1)

    def test_targets_are_not_called_idle_for_data_that_has_not_left_the_cache(self):
        def found(stripes):
            run = self.script("open:f", write(MIB, 3 * stripes), type="lustre",
                              stripe_count=stripes)
            self.assertEqual(run.used["/"]["targets_used"], 0)
            return [finding["evidence"] for finding in run.summary["findings"]]

        self.assertEqual(found(16), [])
        self.assertEqual(found(2), ["2 of 16 storage targets did all the work"])

    def test_no_target_is_idle_if_none_has_work(self):
        self.assertEqual(self.script("open:f", "close", type="lustre").summary["findings"], [])


if __name__ == "__main__":
    harness.main()
