"""Datatypes and operations. The programs check themselves, and real MPICH checks the programs."""

import harness


class Datatypes(harness.Case):
    def test_random_types_match_their_type_maps(self):
        self.simulate("type_maps", "everything", ranks=1)

    def test_edges_and_limits(self):
        self.simulate("type_cases", "limits")

    def test_operations(self):
        self.simulate("type_operations", "signs", ranks=5)

    def test_mpich_agrees(self):
        self.mpich("type_maps", ranks=1)
        self.mpich("type_cases")
        self.mpich("type_operations")


if __name__ == "__main__":
    harness.main()
