"""What io.data=discard keeps and drops, as docs/files.md states it."""

import array
import unittest

import harness

KIB, MIB = 1 << 10, 1 << 20
WARNING = "that io.data=discard has dropped"
# A sixteenth of it is 1 MiB.
LITTLE = {"io.keep": "16MiB"}
# For the host's own index of a file's blocks.
SLACK = 32 * KIB


class Discard(harness.Case):
    def discard(self, *arguments, ranks=1, settings=None):
        run = self.simulate("overlay_discard", *arguments, ranks=ranks,
                            settings={"io.data": "discard", **(settings or {})})
        run.spaces = [int(word) for word in run.stdout.split()]
        return run

    def test_reads_match_a_copy_in_memory(self):
        self.assertEqual(self.discard("random", "new", 0).stderr.count(WARNING), 1)
        with open(self.folder / "old", "wb") as old:
            old.write(b"\1" * (MIB // 4))
            old.seek(3 * MIB // 4)
            old.write(b"\1" * (MIB // 4))
        before = (self.folder / "old").read_bytes()
        self.discard("random", "old", MIB)
        self.assertEqual((self.folder / "old").read_bytes(), before)

    def test_an_input_is_read_through_views(self):
        (self.folder / "deck").write_bytes(array.array("i", range(3 * 40000)).tobytes())
        self.discard("deck", "deck", ranks=3)

    def test_a_removed_input_is_changed_only_in_the_view(self):
        self.write("f", "olds")
        self.discard("removed", "f")
        self.assertEqual((self.folder / "f").read_text(), "olds")

    def test_streams_stop_at_their_shares(self):
        for way in range(3):
            one_length, all_lengths = self.discard("stream", way, settings=LITTLE).spaces
            # The first record is the file's beginning, and the next would pass half a share.
            self.assertTrue(MIB // 2 <= one_length <= MIB // 2 + 47008 + SLACK, one_length)
            self.assertTrue(2 * MIB <= all_lengths <= 3 * MIB + 47008 + 4 * SLACK, all_lengths)

    def test_the_blocks_between_pieces_count(self):
        # Half a share, and the one call that passes it.
        self.assertLessEqual(self.discard("scattered", settings=LITTLE).spaces[0], MIB + SLACK)

    def test_small_files_stop_at_half_of_three_shares(self):
        run = self.discard("files", settings=LITTLE)
        self.assertEqual(run.spaces, [3 * MIB // 2])
        self.assertEqual(run.stderr.count(WARNING), 1)

    def test_emptied_and_removed_files_give_their_room_back(self):
        self.assertNotIn(WARNING, self.discard("rotate", settings={"io.keep": "128KiB"}).stderr)

    def test_a_long_netcdf_header_outlasts_the_data(self):
        run = self.discard("netcdf", settings=LITTLE)
        self.assertLess(run.spaces[0], 3 * MIB // 2 + 72 * KIB + SLACK)

    def test_hdf5_structures_are_known_before_the_superblock(self):
        self.assertNotIn(WARNING, self.discard("hdf5", settings=LITTLE).stderr)

    def test_lost_metadata_is_told(self):
        run = self.simulate("overlay_discard", "netcdf", ranks=1, ok=False,
                            settings={"io.data": "discard", "io.keep": "64KiB"})
        self.assertIn("raise io.keep", run.stderr)

    def test_copies_and_allocations_take_no_room(self):
        self.assertLessEqual(self.discard("copy").spaces[0], SLACK)

    def test_the_next_program_touches_no_memory_for_dropped_bytes(self):
        program = harness.program("overlay_discard")
        run = self.farside("run", "-n", 1, "--set", "io.data=discard", "sh", "-c",
                           f"{program} write-nothing && {program} read-nothing")
        self.assertEqual(run.stderr.count(WARNING), 1)

    def test_the_time_is_that_of_storing(self):
        for mode in "copy", "netcdf":
            settings = {"fs.type": "lustre", **LITTLE}
            dropped = self.discard(mode, settings=settings).summary
            stored = self.simulate("overlay_discard", mode, ranks=1, settings=settings).summary
            for key in "predicted_seconds", "file_systems":
                self.assertEqual(dropped[key], stored[key])


@unittest.skipUnless(harness.program("library_hdf5_steps").exists(), "HDF5 is not installed")
class Hdf5(harness.Case):
    def test_a_file_is_appended_to_long_after_its_data_has_filled_the_room(self):
        for driver, ranks in ("serial", 1), ("parallel", 4), ("collective", 4):
            with self.subTest(driver):
                dropped = self.simulate("library_hdf5_steps", driver, ranks=ranks,
                                        settings={"io.data": "discard", **LITTLE})
                stored = self.simulate("library_hdf5_steps", driver, ranks=ranks)
                self.assertLess(int(dropped.stdout), 10 * MIB)
                self.assertGreater(int(stored.stdout), 20 * MIB)
                self.assertEqual(*(run.summary["predicted_seconds"] for run in (dropped, stored)))
                (self.folder / "steps.h5").unlink()


if __name__ == "__main__":
    harness.main()
