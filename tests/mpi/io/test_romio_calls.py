"""With io.strategy=romio, each rank makes the calls that strace shows of real MPICH."""

import csv
import re
import shutil
import unittest

import harness

RANKS = 3
CASES = 60
CALL = re.compile(r"p(read|write)64\(\d+<.*/(case-\d+\.dat)>, .*, (\d+), (\d+)\) += ")


@unittest.skipUnless(shutil.which("strace"), "strace is not installed")
class RomioCalls(harness.Case):
    def real_calls(self):
        traced = 'exec strace -y -s0 -e trace=pread64,pwrite64 -o "calls-$PMI_RANK" "$@"'
        env = {"UCX_RCACHE_ENABLE": "n", "UCX_TLS": "self,sm", "IO_HOLES_UNDEFINED": "1"}
        launcher = ["mpiexec.mpich", "-hosts", "127.0.0.1", "-n", RANKS]
        program = [harness.program("io_cases"), 1, CASES]
        self.execute(*launcher, "sh", "-c", traced, "sh", *program, env=env, timeout=500)
        calls = {}
        for rank in range(RANKS):
            text = (self.folder / f"calls-{rank}").read_text()
            for op, name, size, offset in CALL.findall(text):
                calls.setdefault((name, rank), []).append((op, int(offset), int(size)))
        return calls

    def simulated_calls(self):
        settings = {"io.strategy": "romio", "fs.posix": "off"}
        options = ["--accesses", "calls.csv"]
        self.simulate("io_cases", 1, CASES, ranks=RANKS, options=options, settings=settings)
        calls = {}
        with open(self.folder / "calls.csv", newline="") as rows:
            for row in csv.DictReader(rows):
                call = (row["op"], int(row["offset"]), int(row["bytes"]))
                calls.setdefault((row["file"], int(row["rank"])), []).append(call)
        return calls

    def test_same_calls_in_the_same_order(self):
        real = self.real_calls()
        for path in self.folder.glob("case-*.dat"):
            path.unlink()
        simulated = self.simulated_calls()
        self.assertGreater(len(real), CASES)
        for key in sorted(real.keys() | simulated.keys()):
            with self.subTest(key):
                self.assertEqual(without_retries(simulated.get(key, [])),
                                 without_retries(real.get(key, [])))


def without_retries(calls):
    """Drops a read for the rest of the one before it. Whether the file ends there depends on a
    race with the other ranks' writes."""
    kept = []
    for op, offset, size in calls:
        last = kept[-1] if kept else ("", 0, 0)
        if not (op == last[0] == "read" and last[1] < offset and offset + size == sum(last[1:])):
            kept.append((op, offset, size))
    return kept


if __name__ == "__main__":
    harness.main()
