"""Datatypes and operations. The programs check themselves, and real MPICH checks the programs."""

import json

import harness


class Datatypes(harness.Case):
    def replayed(self, trace):
        self.farside("replay", trace, "--summary", "replay.json")
        return json.loads((self.folder / "replay.json").read_text())["predicted_seconds"]

    def test_random_types_match_their_type_maps(self):
        self.simulate("type_maps", "everything", ranks=1)

    def test_edges_and_limits(self):
        self.simulate("type_cases", "limits")

    def test_operations(self):
        self.simulate("type_operations", "signs", ranks=5)

    def test_legal_arguments_that_mpich_refuses(self):
        live = self.simulate("type_legal", ranks=3, options=["--check", "--trace", "run.trace"])
        self.assertEqual(self.replayed("run.trace"), live.summary["predicted_seconds"])

    def test_packing_and_local_reductions_take_time(self):
        rates = {"node.copy_bandwidth": "1GBps", "node.piece_time": "3ns",
                 "coll.reduce_bandwidth": "2GBps", "compute.clock_time": "0s"}
        live = self.simulate("type_timed", ranks=1, settings=rates, options=["--trace", "t"])
        wanted = [8000, *[8000 + 999 * 3] * 4, 4000]
        self.assertEqual([int(line) for line in live.stdout.split()], wanted)
        self.assert_close(self.replayed("t"), sum(wanted) * 1e-9)

    def test_mpich_agrees(self):
        self.mpich("type_maps", ranks=1)
        self.mpich("type_cases")
        self.mpich("type_operations")


if __name__ == "__main__":
    harness.main()
