"""OpenCoarrays: a program of ours, and the test programs that its package ships."""

import subprocess
import unittest
from pathlib import Path

import harness

SHIPPED = sorted(Path("/usr/lib").glob("*/open-coarrays/mpich/bin/OpenCoarrays-*-tests/*"))

# With no synchronisation, image 1 reads a coarray that image 2 may not have initialised yet.
RACY = {"increment_my_neighbor"}


def expected(size):
    total = size * (size + 1) // 2
    for image in range(1, size + 1):
        left, right = (image - 2) % size + 1, image % size + 1
        counts = f"{total} {2 * size}" if image == 1 else "0 0"
        yield f"{image} {30 * left} {right} {total} {counts}"


def passes(run, program, timeout):
    try:
        result = run(program, ok=None, timeout=timeout)
    except subprocess.TimeoutExpired:
        return False
    return result.returncode == 0 and "test passed" in result.stdout.lower()


@unittest.skipUnless(SHIPPED, "libcoarrays-mpich-dev is not installed")
class Coarrays(harness.Case):
    def test_as_under_mpich(self):
        real = self.mpich("library_coarrays", env={"UCX_LOG_LEVEL": "error"})
        self.assertCountEqual(self.simulate("library_coarrays").stdout.splitlines(),
                              real.stdout.splitlines())

    def test_across_nodes(self):
        run = self.simulate("library_coarrays", ranks=24, options=["--ranks-per-node", 4])
        self.assertCountEqual(run.stdout.splitlines(), expected(24))

    def test_shipped_programs_pass_if_they_do_under_mpich(self):
        failed = [program for program in SHIPPED if not passes(self.simulate, program, 120)]
        print(f"{len(SHIPPED) - len(failed)} of {len(SHIPPED)} pass")
        suspects = [program for program in failed if program.name not in RACY]
        self.assertEqual([one.name for one in suspects if passes(self.mpich, one, 10)], [])


if __name__ == "__main__":
    harness.main()
