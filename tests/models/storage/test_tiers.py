"""Data that passes between file systems: reads through a burst buffer, and renames."""

import json
import random

import harness
from storage_case import MIB, PLATFORM, Case, read, write, zone

FLASH, DISK = 4e9, 100e6
DRAINED = "sleep:4000000"


def tiers(kind="burst_buffer", capacity="64MiB", **more):
    fast = dict(targets=1, process_bandwidth="unlimited", server_bandwidth="100GBps", read_cache=0)
    return (zone("flash", mount="/flash", type=kind, target_bandwidth="4GBps", drain_to="/disk",
                 target_capacity=capacity, request_time=0, **{**fast, **more})
            + zone("disk", mount="/disk", type="lustre", target_bandwidth="100MBps", **fast))


class BufferedReads(Case):
    def timed(self, *steps, ranks=1, **buffer):
        """The times between marks, and the MiB that were fetched from the disk."""
        run = self.script("open:f", *steps, ranks=ranks, zones=tiers(**buffer))
        (self.folder / "f").unlink(missing_ok=True)
        return run.times[1:], run.used.get("/disk", {"bytes_read": 0})["bytes_read"] / MIB

    def test_what_fits_stays_after_it_has_drained(self):
        for kind in ("burst_buffer", "local"):
            times, fetched = self.timed(write(64 * MIB, 1), "sync", DRAINED, "time",
                                        read(64 * MIB, 1), "time", kind=kind)
            self.assert_close(times[0], 64 * MIB / FLASH, 0.02)
            self.assertEqual(fetched, 0)

    def test_the_oldest_data_has_made_room(self):
        steps = [write(MIB, 192), "sync", DRAINED, "time", f"base:{128 * MIB}", read(64 * MIB, 1),
                 "time", "base:0", read(128 * MIB, 1), "time"]
        for kind in ("burst_buffer", "local"):
            times, fetched = self.timed(*steps, kind=kind)
            self.assert_close(times[0], 64 * MIB / FLASH, 0.02)
            self.assert_close(times[1], 128 * MIB / DISK, 0.02)
            self.assertEqual(fetched, 128)

    def test_an_older_file_is_fetched_once(self):
        for ranks in (1, 4):
            self.existing("f", 50 * MIB)
            whole = read(50 * MIB, 1, 0)
            times, fetched = self.timed("time", whole, "time", whole, "time", ranks=ranks)
            self.assert_close(times[0], 50 * MIB / DISK, 0.02)
            self.assert_close(times[1], ranks * 50 * MIB / FLASH, 0.02)
            self.assertEqual(fetched, 50)

    def test_a_staged_file_is_there_as_far_as_it_fits(self):
        for size, missing in ((48, 0), (96, 32)):
            self.existing("f", size * MIB)
            self.assertEqual(self.timed(read(MIB, size), staged_in="on")[1], missing)

    def test_what_was_overwritten_or_never_written_is_not_fetched(self):
        self.existing("f", 32 * MIB)
        self.assertEqual(self.timed(write(MIB, 24), read(MIB, 32))[1], 8)
        self.assertEqual(self.timed(write(MIB, 3, 0, 16 * MIB), read(MIB, 33))[1], 0)

    def test_a_removed_file_leaves_its_room(self):
        other = ["open:g", write(MIB, 32), "close", "unlink:g", DRAINED]
        self.assertEqual(self.timed(write(MIB, 32), *other * 3, "open:f", read(MIB, 32))[1], 0)

    def test_reads_do_not_push_out_what_has_not_drained(self):
        self.existing("old", 128 * MIB)
        steps = [write(MIB, 32), "open:old", read(MIB, 128), "open:f", read(MIB, 32)]
        self.assertEqual(self.timed(*steps, drain_bandwidth="1kBps")[1], 128)

    def test_random_use_ends_and_fetches_only_when_it_must(self):
        dice = random.Random(1)
        for _ in range(24):
            steps = ["open:f", write(MIB, 16, 0), "sync"]
            for _ in range(20):
                size = dice.choice([5000, 70000, MIB + 1])
                pattern = (size, dice.randint(1, 4), dice.choice([0, size]), dice.choice([1, MIB]))
                steps += [f"base:{dice.randrange(8 * MIB)}", dice.choice([read, write])(*pattern)]
            buffer = dict(kind=dice.choice(["burst_buffer", "lustre", "beegfs"]),
                          capacity=dice.choice(["100kB", "3MiB", "1GiB"]),
                          targets=dice.choice([1, 3]), stripe_count=0,
                          rpc_size=dice.choice(["100kB", "4MiB"]),
                          read_cache=dice.choice([0, "1MiB"]))
            with self.subTest(steps=steps, buffer=buffer):
                run = self.script(*steps, ranks=3, zones=tiers(**buffer))
                (self.folder / "f").unlink(missing_ok=True)
                summary, disk = run.summary, run.used["/disk"]
                self.assertEqual(disk["bytes_read"] > 0, buffer["capacity"] != "1GiB")
                self.assertGreaterEqual(summary["durable_seconds"], summary["predicted_seconds"])
                self.assertGreater(summary["durable_seconds"], 16 * MIB / DISK)


class Renames(Case):
    ZONES = (zone("a", mount="/a", target_bandwidth="200MBps", target_capacity="64MiB")
             + zone("b", mount="/b", target_bandwidth="100MBps", target_capacity="64MiB"))

    def live(self, *steps, **how):
        for folder in ("far", "near"):
            (self.folder / folder).mkdir(exist_ok=True)
        return self.script(*steps, zones=self.ZONES, **how)

    def rename(self, *steps, ok=True):
        """Records the steps on one file system, and replays them with `far` on another."""
        self.live(*steps, options=["--trace", "run.trace", "--set", "a:fs.target_capacity=1GiB"])
        run = self.farside("replay", "run.trace", "--summary", "replay.json", "--set",
                           "fs.map=far=/b", "--set", "a:fs.target_capacity=64MiB", ok=ok)
        run.summary = json.loads((self.folder / "replay.json").read_text())
        run.used = {used["mount"]: used for used in run.summary["file_systems"]}
        return run

    def assert_copied(self, run, mebibytes, written_before):
        """With no caches, reading and writing take turns."""
        seconds = (mebibytes * (1 / 200e6 + 1 / 100e6) + written_before / 200e6) * MIB
        self.assert_close(run.summary["predicted_seconds"], seconds, 0.05)
        moved = (run.used["/a"]["bytes_read"], run.used["/b"]["bytes_written"])
        self.assertEqual(moved, (mebibytes * MIB, mebibytes * MIB))

    def test_within_a_file_system_nothing_is_copied(self):
        run = self.live("open:f", write(MIB, 40), "close", "time", "rename:f:near/f", "time",
                        map="far=/b")
        self.assertLess(run.times[1], 1e-3)

    def test_between_two_it_fails(self):
        self.live("open:f", "close", "apart:f:far/f", "apart:near:far/near", "stat:f", map="far=/b")

    def test_so_it_does_for_a_child_and_mv_copies(self):
        (self.folder / "f").write_bytes(b"x" * 24 * MIB)
        platform = self.write("platform.xml", PLATFORM.format(zones=self.ZONES))
        (self.folder / "far").mkdir()
        run = self.simulate("posix_children", "system", "! ln f far/f && mv -v f far/f", ranks=1,
                            settings={"fs.map": "far=/b"}, options=["--platform", platform])
        self.assertIn("cross-device", run.stderr)
        self.assertIn("copied", run.stdout)
        self.assertEqual((self.folder / "far/f").stat().st_size, 24 * MIB)
        run.used = {used["mount"]: used for used in run.summary["file_systems"]}
        self.assert_copied(run, 24, 0)

    def test_a_replay_copies_and_frees_the_room(self):
        fill = ["open:f", write(MIB, 40), "close"]
        run = self.rename(*fill, "rename:f:far/f", *fill)
        self.assert_copied(run, 40, 80)
        self.assertIn("EXDEV", run.stderr)

    def test_a_file_that_was_never_opened(self):
        self.existing("f", 24 * MIB)
        self.assert_copied(self.rename("rename:f:far/f"), 24, 0)

    def test_a_folder(self):
        files = [step for name in ("near/f", "near/g", "nearby")
                 for step in (f"open:{name}", write(MIB, 8), "close")]
        self.assert_copied(self.rename(*files, "rename:near:far/moved"), 16, 24)

    def test_no_room(self):
        self.existing("f", 65 * MIB)
        self.assertIn("/b has no room for far/f", self.rename("rename:f:far/f", ok=False).stderr)


if __name__ == "__main__":
    harness.main()
