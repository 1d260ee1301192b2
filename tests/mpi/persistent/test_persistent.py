"""Persistent collectives."""

import harness


class Persistent(harness.Case):
    def test_results_on_one_node_and_on_several(self):
        self.simulate("coll_persistent", ranks=5)
        self.simulate("coll_persistent", ranks=7, options=["--ranks-per-node", 2])

    def test_mpich_agrees(self):
        self.mpich("coll_persistent")


if __name__ == "__main__":
    harness.main()
