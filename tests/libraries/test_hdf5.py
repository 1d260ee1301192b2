"""Debian's parallel HDF5."""

import unittest

import harness


@unittest.skipUnless(harness.program("library_hdf5").exists(), "libhdf5-mpich-dev is not installed")
class Hdf5(harness.Case):
    def test_the_same_file_as_under_mpich(self):
        real = self.mpich("library_hdf5", "real.h5", ranks=3)
        self.assertEqual(self.simulate("library_hdf5", "ours.h5", ranks=3).stdout, real.stdout)
        self.execute("h5diff", "real.h5", "ours.h5")

    def test_many_ranks_on_lustre(self):
        run = self.simulate("library_hdf5", "ours.h5", ranks=20, options=["--ranks-per-node", 4],
                            settings={"fs.type": "lustre"})
        sizes = [int(line.split()[2]) for line in run.stdout.splitlines()]
        self.assertEqual(sizes[0], (20 * 24) ** 2 * 4)
        self.assertLess(sizes[2], sizes[0] / 2)


if __name__ == "__main__":
    harness.main()
