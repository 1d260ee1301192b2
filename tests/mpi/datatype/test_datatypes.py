"""Datatypes and operations. The programs check themselves, and real MPICH checks the programs."""

import json

import harness


class Datatypes(harness.Case):
    def test_random_types_match_their_type_maps(self):
        self.simulate("type_maps", "everything", ranks=1)

    def test_edges_and_limits(self):
        self.simulate("type_cases", "limits")

    def test_operations(self):
        self.simulate("type_operations", "signs", ranks=5)

    def test_legal_arguments_that_mpich_refuses(self):
        live = self.simulate("type_legal", ranks=3, options=["--check", "--trace", "run.trace"])
        self.farside("replay", "run.trace", "--summary", "replay.json")
        replayed = json.loads((self.folder / "replay.json").read_text())
        self.assertEqual(replayed["predicted_seconds"], live.summary["predicted_seconds"])

    def test_mpich_agrees(self):
        self.mpich("type_maps", ranks=1)
        self.mpich("type_cases")
        self.mpich("type_operations")


if __name__ == "__main__":
    harness.main()
