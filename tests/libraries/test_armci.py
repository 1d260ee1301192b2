"""ARMCI-MPI."""

import unittest

import harness


def expected(size):
    for rank in range(size):
        left = (rank - 1) % size
        sums = 2 * sum(other + 7 for other in range(size))
        counts = f"{5 * size} {5 * size * (size + 1) // 2}" if rank == 0 else "0 0"
        yield f"{rank} {left} {left + 5} {sums} {counts}"


@unittest.skipUnless(harness.program("library_armci").exists(), "libarmci-mpi-dev is not installed")
class Armci(harness.Case):
    def test_as_under_mpich(self):
        self.assertCountEqual(self.simulate("library_armci").stdout.splitlines(),
                              self.mpich("library_armci").stdout.splitlines())

    def test_across_nodes(self):
        run = self.simulate("library_armci", ranks=24, options=["--ranks-per-node", 4])
        self.assertCountEqual(run.stdout.splitlines(), expected(24))


if __name__ == "__main__":
    harness.main()
