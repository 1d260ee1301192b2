"""The openmpi profile sends the same bytes between each two ranks as Open MPI does."""

import unittest

import harness
import pairs

REAL = harness.program("coll_cases_openmpi")
# The monitoring component lies above the point-to-point layer.
MONITORED = {"pml": "ob1,monitoring", "pml_monitoring_enable": 1}
COUNTS = [1, 5, 40, 200, 700, 1501, 3000, 5001, 20001, 40000, 100003, 300001]


@unittest.skipUnless(REAL.exists(), "Open MPI is not installed")
class Pairs(harness.Case):
    def real_messages(self, cases, ranks):
        self.openmpi(REAL, pairs.write_cases(self, cases), ranks=ranks, parameters=MONITORED)
        rows = [(self.folder / f"cases.{rank}").read_text().splitlines() for rank in range(ranks)]
        return [[(source, target, int(size)) for source in range(ranks)
                 for target, size in enumerate(rows[source][number].split())]
                for number in range(len(cases))]

    def compare(self, ranks, counts=COUNTS, most=400_000):
        cases = pairs.draw_cases(ranks, counts, most)
        simulated = pairs.simulated_messages(self, cases, ranks, {"mpi.library": "openmpi"})
        for case, ours, real in zip(cases, simulated, self.real_messages(cases, ranks)):
            with self.subTest(case, ranks=ranks):
                self.assertEqual(pairs.bytes_by_pair(ours), pairs.bytes_by_pair(real))
                self.assertTrue(pairs.bytes_by_pair(real) or case.name == "barrier")

    def test_powers_of_two(self):
        for ranks in 2, 4, 8, 16:
            self.compare(ranks)

    def test_other_numbers_of_ranks(self):
        for ranks in 3, 6, 13, 21:
            self.compare(ranks)

    def test_the_algorithms_for_more_ranks(self):
        self.compare(34, [1, 40, 700, 5001], 30_000)


if __name__ == "__main__":
    harness.main()
