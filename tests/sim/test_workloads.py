"""The six self-checking workloads, end to end."""

import csv

import harness

MODES = ["halo", "gups", "counter", "bulk", "tile", "alltoall"]
TREE = harness.SOURCE / "examples" / "fat-tree-1024.xml"


class Workloads(harness.Case):
    def test_every_mode_is_right_under_smpirun(self):
        for ranks in (1, 7, 64, 1024):
            for mode in MODES:
                with self.subTest(mode=mode, ranks=ranks):
                    launcher = [harness.command("smpirun"), "-np", ranks, "-platform", TREE]
                    result = self.execute(*launcher, harness.program("workloads"), mode)
                    self.assertRegex(result.stdout, rf"^{mode} ranks={ranks} time=\S+ wrong=0\n$")

    def test_tile_leaves_the_file_that_mpich_does(self):
        self.mpich("workloads", "tile", 50, "real.dat", ranks=4)
        self.simulate("workloads", "tile", 50, "ours.dat", ranks=4, options=["--accesses", "a.csv"])
        real = (self.folder / "real.dat").read_bytes()
        self.assertEqual((self.folder / "ours.dat").read_bytes(), real)
        with open(self.folder / "a.csv") as table:
            rows = [(row["op"], int(row["bytes"]), row["file"]) for row in csv.DictReader(table)]
        self.assertEqual(rows, [("write", len(real), "ours.dat"), ("read", len(real), "ours.dat")])

    def test_a_tenth_of_the_bandwidth_slows_bulk(self):
        def seconds(bandwidth):
            options = ["--platform", TREE, "--ranks-per-node", 1, "--set", f"tree:bw={bandwidth}"]
            result = self.simulate("workloads", "bulk", ranks=64, options=options)
            return result.summary["predicted_seconds"]

        self.assertTrue(6 <= seconds("1.25GBps") / seconds("12.5GBps") <= 10)

    def test_runs_repeat_to_the_byte(self):
        def outputs(mode):
            (self.folder / "tile.dat").unlink(missing_ok=True)
            options = ["--ranks-per-node", 4, "--trace", "run.trace"]
            result = self.simulate("workloads", mode, ranks=24, options=options)
            trace = (self.folder / "run.trace").read_bytes()
            return result.stdout, result.stderr, result.summary, trace

        for mode in MODES:
            with self.subTest(mode=mode):
                self.assertEqual(outputs(mode), outputs(mode))

    def test_the_example_keeps_its_heat(self):
        self.assertIn("heat=1000.000", self.simulate("heat", 8, 30, ranks=6).stdout)


harness.main()
