"""Why a file does not have the stripes that its hints ask for."""

import json

import harness

OPEN = """* MPI_File_open filename=data amode=MPI_MODE_CREATE|MPI_MODE_WRONLY host="{}"
* MPI_File_close
"""


class Reasons(harness.Case):
    def reasons(self, kind, *hints, exists=False, settings=None):
        """Each ignored hint's key and reason, for a file that is opened twice."""
        opens = OPEN.format("size 0" if exists else "absent") + OPEN.format("size 0")
        self.write("t.txt", f"farside-trace 1\nranks 1\n{opens}")
        options = harness.set_options({"fs.type": kind, **(settings or {})})
        self.farside("replay", "t.txt", "--summary", "s.json", *options,
                     *(f"--hint={hint}" for hint in hints))
        ignored = json.loads((self.folder / "s.json").read_text())["io"]["ignored_hints"]
        return [(hint["key"], hint["reason"]) for hint in ignored]

    def test_a_new_file_takes_what_it_can(self):
        for count in (1, 16, -1):
            self.assertEqual(self.reasons("lustre", f"striping_factor={count}"), [])
        self.assertEqual(self.reasons("lustre", "striping_unit=4MiB"), [])

    def test_more_stripes_than_targets(self):
        for kind, targets in (("lustre", 16), ("beegfs", 8)):
            told = f"the file system has only {targets} targets, so the stripe count is {targets}"
            self.assertEqual(self.reasons(kind, "striping_factor=48"), [("striping_factor", told)])

    def test_a_file_that_exists_keeps_its_layout(self):
        for count in (4, 48, -1):
            self.assertEqual(
                self.reasons("lustre", f"striping_factor={count}", exists=True),
                [("striping_factor", "the file exists already, with a stripe count of 1")])
        self.assertEqual(self.reasons("lustre", "striping_unit=4MiB", exists=True),
                         [("striping_unit", "the file exists already, with stripes of 1 MiB")])

    def test_file_systems_that_take_no_hints(self):
        alike = "the file system lays out all files alike"
        self.assertEqual(self.reasons("gpfs", "striping_factor=4"), [("striping_factor", alike)])
        self.assertEqual(self.reasons("gpfs", "striping_factor=-1"), [])
        self.assertEqual(
            self.reasons("gpfs", "striping_unit=1MiB", settings={"io.strategy": "lustre"}),
            [("striping_unit", alike)])
        self.assertEqual(self.reasons("nfs", "striping_factor=4"),
                         [("striping_factor", "the file system does not stripe files")])


if __name__ == "__main__":
    harness.main()
