"""Under mpi.library=openmpi, each rank makes the calls that strace shows of real Open MPI."""

import collections
import csv
import re
import shutil
import unittest

import harness

RANKS = 4
CASES = 120
REAL = harness.program("io_calls_openmpi")
# With no pwritev in its build, Open MPI seeks and then calls writev.
CALL = re.compile(r"^p?(read|write|lseek)(?:64|v)?\(\d+<.*/(case-\d+\.dat)>, (.*)\) += (\d+)", re.M)


@unittest.skipUnless(REAL.exists() and shutil.which("strace"), "it needs Open MPI and strace")
class VulcanCalls(harness.Case):
    def real_calls(self):
        traced = ('exec strace -ff -y -s0 -e trace=pread64,pwrite64,preadv,pwritev,readv,writev,'
                  'lseek -o "calls-$OMPI_COMM_WORLD_RANK" "$@"')
        self.openmpi("sh", "-c", traced, "sh", REAL, CASES, ranks=RANKS, parameters={"io": "ompio"})
        calls = collections.defaultdict(list)
        for path in self.folder.glob("calls-*"):
            rank, position = int(path.stem.removeprefix("calls-")), None
            for op, name, arguments, result in CALL.findall(path.read_text()):
                if op == "lseek":
                    position = int(result)
                    continue
                offset = int(arguments.split()[-1]) if position is None else position
                calls[name, rank].append((op, offset, int(result)))
                position = None
        return calls

    def simulated_calls(self):
        self.simulate("io_calls", CASES, ranks=RANKS, options=["--accesses", "calls.csv"],
                      settings={"mpi.library": "openmpi", "fs.type": "beegfs", "fs.posix": "off"})
        calls = collections.defaultdict(list)
        with open(self.folder / "calls.csv", newline="") as rows:
            for row in csv.DictReader(rows):
                call = (row["op"], int(row["offset"]), int(row["bytes"]))
                calls[row["file"], int(row["rank"])].append(call)
        return calls

    def test_same_calls(self):
        """In any order, as threads make the asynchronous ones."""
        real, simulated = self.real_calls(), self.simulated_calls()
        self.assertEqual(len({name for name, _ in real}), CASES)
        for key in sorted(real.keys() | simulated.keys()):
            with self.subTest(key):
                self.assertEqual(sorted(simulated[key]), sorted(real[key]))


if __name__ == "__main__":
    harness.main()
