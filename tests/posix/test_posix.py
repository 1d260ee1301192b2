"""File calls by ranks: what they do, that they are timed, and that there may be very many."""

import csv
import json
import tempfile
from pathlib import Path

import harness

MIB = 2**20


class Meaning(harness.Case):
    def check_left_open(self, ranks):
        for rank in range(ranks):
            self.assertEqual((self.folder / f"unclosed-{rank}").read_text(), "flushed at exit")

    def test_the_checks_hold_on_real_mpich(self):
        self.mpich("posix_calls", 3)
        self.check_left_open(2)

    def test_calls_on_lustre(self):
        self.simulate("posix_calls", ranks=5, settings={"fs.type": "lustre"})
        self.check_left_open(5)

    def test_more_files_than_the_host_has_descriptors(self):
        run = [harness.command("farside"), "run", "-n", 4, "--set", "rank.isolation=fiber",
               harness.program("posix_calls"), 200]
        self.execute("prlimit", "--nofile=128", *run)
        self.check_left_open(4)

    def test_65536_open_files(self):
        with tempfile.TemporaryDirectory(dir="/dev/shm") as in_memory:
            self.folder = Path(in_memory)
            run = self.simulate("posix_calls", 4096, ranks=16)
        self.assertGreater(run.summary["file_systems"][0]["files"], 65536)


class Timing(harness.Case):
    def check_4_mib_each_way(self, name):
        settings = {"fs.target_bandwidth": "10MBps"}
        run = self.simulate(name, settings=settings, options=["--accesses", "calls.csv"])
        used = run.summary["file_systems"][0]
        self.assertEqual((used["bytes_written"], used["bytes_read"]), (8 * MIB, 8 * MIB))
        self.assert_close(run.summary["predicted_seconds"], 16 * MIB / 10e6, 0.02)
        with open(self.folder / "calls.csv", newline="") as table:
            writes = [row for row in csv.DictReader(table) if row["op"] == "write"]
        self.assertEqual(sum(int(row["bytes"]) for row in writes if row["rank"] == "1"), 4 * MIB)

    def test_cxx_streams(self):
        self.check_4_mib_each_way("posix_streams")

    def test_fortran_units(self):
        self.check_4_mib_each_way("posix_units")

    def test_stdio(self):
        run = self.simulate("posix_calls", ranks=1, options=["--accesses", "calls.csv"])
        with open(self.folder / "calls.csv", newline="") as table:
            rows = [row for row in csv.DictReader(table) if row["file"] == "stream-0"]
        self.assertEqual(sum(int(row["bytes"]) for row in rows if row["op"] == "write"), 18000)
        self.assertEqual(run.stderr.count("default file system"), 1)

    def test_what_is_not_timed(self):
        (self.folder / "logs").mkdir()
        steps = ["open:logs/a", "write:100:1:0:0", "close", "stat:/usr", "open:/dev/null", "close"]
        for settings in ({"fs.posix": "off"}, {"fs.untimed": "logs, /usr"}):
            run = self.simulate("storage_script", *steps, settings=settings)
            self.assertEqual(run.summary["file_systems"], [])
            self.assertNotIn("file system", run.stderr)

    def test_discarding_keeps_the_time(self):
        steps = ["open:big", f"write:{MIB}:8:{8 * MIB}:{MIB}", "time", f"read:{MIB}:16:0:{MIB}"]
        discarded = self.simulate("storage_script", *steps, settings={"io.data": "discard"})
        self.assertFalse((self.folder / "big").exists())
        stored = self.simulate("storage_script", *steps)
        self.assertEqual(*(run.summary["predicted_seconds"] for run in (stored, discarded)))

    def test_a_replay_takes_the_same_time(self):
        options = ["--trace", "run.trace", "--ranks-per-node", 2]
        live = self.simulate("posix_calls", ranks=4, settings={"fs.type": "gpfs"}, options=options)
        self.farside("replay", "--summary", "summary.json", "run.trace")
        replayed = json.loads((self.folder / "summary.json").read_text())
        for key in ("predicted_seconds", "file_systems"):
            self.assertEqual(replayed[key], live.summary[key])


if __name__ == "__main__":
    harness.main()
