"""Which driver a file gets, and the calls that it makes, against hand arithmetic."""

import csv
import json
import re

import harness

MIB = 1 << 20
OPEN = "* MPI_File_open filename=out/data.nc amode=MPI_MODE_CREATE|MPI_MODE_RDWR host=absent"


def blocks(ranks, size, call="MPI_File_write_at_all", step=None):
    """Each rank has one block, `step` after that of the rank before."""
    return [f"{rank} {call} offset={rank * (step or size)} count={size}" for rank in range(ranks)]


def interleaved(ranks, block, gap=0, start=0):
    """Views that give the ranks a block each in turn."""
    place = block + gap
    return [f"* MPI_Type_contiguous count={block} newtype=1",
            f"* MPI_Type_create_resized oldtype=1 extent={ranks * place} newtype=2",
            "* MPI_Type_commit datatype=2",
            *(f"{rank} MPI_File_set_view disp={start + rank * place} filetype=2"
              for rank in range(ranks))]


class Driver(harness.Case):
    settings: dict = {}

    def replay(self, records, *hints, ranks=8, per_node=2, settings=None, **how):
        lines = ["farside-trace 1", f"ranks {ranks}", OPEN, *records, "* MPI_File_close", ""]
        self.write("t.txt", "\n".join(lines))
        run = self.farside("replay", "t.txt", "--summary", "s.json", "--accesses", "a.csv",
                           "--ranks-per-node", per_node, *(f"--hint={hint}" for hint in hints),
                           *harness.set_options({**self.settings, **(settings or {})}), **how)
        if run.returncode == 0:
            run.summary = json.loads((self.folder / "s.json").read_text())
        return run

    def calls(self, op="write"):
        """The offset, length and rank of each, in the order of the file."""
        with open(self.folder / "a.csv", newline="") as rows:
            return sorted((int(row["offset"]), int(row["bytes"]), int(row["rank"]))
                          for row in csv.DictReader(rows) if row["op"] == op)

    def callers(self, op="write"):
        return [rank for _, _, rank in self.calls(op)]

    def ignored(self, run):
        return {hint["key"] for hint in run.summary["io"]["ignored_hints"]}


class Choice(Driver):
    def strategy(self, library, kind, more=None):
        run = self.replay([], settings={"mpi.library": library, "fs.type": kind, **(more or {})})
        return run.summary["io"]["files"][0]["strategy"]

    def test_the_library_picks_the_default(self):
        for library, expected in (("mpich", ["lustre", "gpfs", "romio"]),
                                  ("cray", ["cray", "gpfs", "romio"]),
                                  ("openmpi", ["vulcan"] * 3)):
            self.assertEqual([self.strategy(library, kind) for kind in ("lustre", "gpfs", "nfs")],
                             expected)

    def test_a_chosen_strategy_wins(self):
        self.assertEqual(self.strategy("cray", "lustre", {"io.strategy": "romio"}), "romio")


class Cray(Driver):
    settings = {"mpi.library": "cray", "fs.type": "lustre", "fs.stripe_size": "1MiB",
                "fs.stripe_count": 2}

    def writers(self, *hints, **how):
        self.replay(blocks(8, MIB), *hints, **how)
        return self.callers()

    def test_stripes_are_dealt_to_evenly_spaced_nodes(self):
        self.replay(blocks(8, 3 * MIB // 4) + blocks(8, 3 * MIB // 4, "MPI_File_read_at_all"))
        expected = [(i * MIB, MIB, 4 * (i % 2)) for i in range(6)]
        self.assertEqual(self.calls(), expected)
        self.assertEqual(self.calls("read"), expected)

    def test_nodes_take_turns_when_stripes_outnumber_them(self):
        self.assertEqual(self.writers("striping_factor=6"), [0, 2, 4, 6, 1, 3, 0, 2])
        self.assertEqual(self.writers("striping_factor=16"), [0, 2, 4, 6, 1, 3, 5, 7])

    def test_the_multiplier_yields_to_cb_nodes_and_the_list(self):
        self.assertEqual(self.writers("cray_cb_nodes_multiplier=2"), [0, 2, 4, 6] * 2)
        self.assertEqual(self.writers("cray_cb_nodes_multiplier=2", "cb_nodes=1"), [0] * 8)
        self.assertEqual(self.writers("cray_cb_nodes_multiplier=4", "cb_config_list=*:1"),
                         [0, 2, 4, 6] * 2)

    def test_holes_are_sieved_only_on_request(self):
        self.replay(blocks(8, 100, step=1000))
        self.assertEqual((self.calls(), self.calls("read")),
                         ([(1000 * i, 100, 0) for i in range(8)], []))
        self.replay(blocks(8, 100, step=1000), "romio_ds_write=enable")
        self.assertEqual((self.calls(), self.calls("read")), ([(0, 7100, 0)],) * 2)

    def test_only_this_driver_overstripes(self):
        for library, stripes, ignored in ("cray", 6, set()), ("mpich", 2, {"overstriping_factor"}):
            run = self.replay([], "overstriping_factor=6",
                              settings={"mpi.library": library, "fs.targets": 3})
            self.assertEqual(run.summary["io"]["files"][0]["stripe_count"], stripes)
            self.assertEqual(self.ignored(run), ignored)

    def count_writers(self, text, *hints):
        return len(set(self.writers(*hints, env={"MPICH_MPIIO_HINTS": text})))

    def test_the_variable_holds_for_the_names_that_match(self):
        for text, expected in (("", 2), ("*:cb_nodes=3", 3), ("*.h5:cb_nodes=3", 2),
                               ("*.h5:cb_nodes=3,out/dat?.[mn]c:cb_nodes=5,*:cb_nodes=6", 5),
                               ("*:striping_factor=3,*:cray_cb_nodes_multiplier=2", 6),
                               (" * : striping_factor = 3 : cray_cb_nodes_multiplier=2:,\r\n", 6),
                               ("*:cb_config_list=#*:1#:cb_nodes=8", 4),
                               ("*:cb_config_list=*:1:cb_nodes=8", 4)):
            with self.subTest(text):
                self.assertEqual(self.count_writers(text), expected)
        self.assertEqual(self.count_writers("*:cb_nodes=3", "cb_nodes=1"), 1)

    def test_bad_text_in_the_variable_is_quoted(self):
        for text, told in (("cb_nodes=4", 'names and a colon at "cb_nodes=4"'),
                           ("*:cb_nodes", 'KEY=VALUE at "cb_nodes"'),
                           ("*:cb_nodes=4,striping_factor=2", 'colon at "striping_factor=2"'),
                           ("*:cb_nodes=4 striping_factor=2", 'KEY=VALUE at "cb_nodes=4 strip'),
                           ("\u201c*:cb_nodes=4\u201d", "no quotation mark"),
                           ("\ufeff*:cb_nodes=4", "invisible character")):
            run = self.replay([], env={"MPICH_MPIIO_HINTS": text}, ok=False)
            self.assertIn(told, run.stderr)

    def test_the_variable_wins_over_the_program_and_a_trace_keeps_it(self):
        env = {"MPICH_MPIIO_HINTS": "*:ind_rd_buffer_size=7:striping_factor=2:colour=red"}
        live = self.simulate("io_semantics", "hints", env=env, options=["--trace", "t.trace"],
                             settings={**self.settings, "fs.stripe_count": 1})
        self.assertIn("ind_rd_buffer_size=7\n", live.stdout)
        self.assertIn("ind_rd_buffer_size=2000: MPICH_MPIIO_HINTS replaces it", live.stderr)
        self.farside("replay", "t.trace", "--summary", "s.json")
        replayed = json.loads((self.folder / "s.json").read_text())
        self.assertEqual(replayed["io"], live.summary["io"])
        self.assertEqual(replayed["io"]["files"][0]["stripe_count"], 2)


class LockModes(Driver):
    """Two of four nodes write the stripes of one target in turn."""

    settings = {"fs.type": "lustre", "fs.stripe_size": "1MiB", "fs.stripe_count": 1}
    CRAY = ["cray_cb_nodes_multiplier=2", "cray_cb_write_lock_mode=2"]
    ROMIO = ["cb_nodes=2", "romio_lustre_co_ratio=2", "romio_lustre_cb_lock_ahead_write=1"]

    def replay_as(self, library, records, *hints):
        return self.replay(records, *hints, ranks=4, per_node=1, settings={"mpi.library": library})

    def revocations(self, library, records, *hints):
        run = self.replay_as(library, records, *hints)
        self.assertEqual(self.ignored(run), set())
        return run.summary["file_systems"][0]["lock_revocations"]

    def test_only_ordinary_locks_are_called_back(self):
        for library, hints in (("cray", self.CRAY), ("mpich", self.ROMIO),
                               ("cray", [self.CRAY[0], "cray_cb_write_lock_mode=1"])):
            self.assertGreater(self.revocations(library, blocks(4, 4 * MIB), *hints[:-1]), 0)
            self.assertEqual(self.revocations(library, blocks(4, 4 * MIB), *hints), 0)

    def test_each_aggregator_asks_for_so_many_of_its_stripes(self):
        """They write stripes 0 and 1. Rank 3 then meets their locks among stripes 2 to 19."""
        later = [f"3 MPI_File_write_at offset={stripe * MIB} count=1" for stripe in range(2, 20)]
        records = [*blocks(4, MIB // 2), "3 sleep time=1s", *later]
        for library, hints, key in (("cray", self.CRAY, "cray"),
                                    ("mpich", self.ROMIO, "romio_lustre")):
            for extents, met in (1, 0), (4, 6), (500, 18):
                more = f"{key}_cb_lock_ahead_num_extents={extents}"
                self.assertEqual(self.revocations(library, records, *hints, more), met)

    def test_a_node_outside_the_group_waits_for_the_close(self):
        """Ranks 0 and 1 have the file open for 5 s. Rank 3 writes to it at 1 s."""
        lines = ["farside-trace 1", "ranks 4", f"0-1 {OPEN[2:]} comm=MPI_COMM_SELF",
                 "0-1 sleep time=5s", "0-1 MPI_File_close", "3 sleep time=1s",
                 "3 posix_open file=1 path=out/data.nc", "3 posix_write file=1 bytes=1",
                 "3 sleep time=10s", ""]
        self.write("t.txt", "\n".join(lines))
        for mode, seconds in (0, 11), (1, 15):
            self.farside("replay", "t.txt", "--ranks-per-node", 1, "--summary", "s.json",
                         f"--hint=cray_cb_write_lock_mode={mode}",
                         *harness.set_options({**self.settings, "mpi.library": "cray"}))
            summary = json.loads((self.folder / "s.json").read_text())
            self.assertAlmostEqual(summary["predicted_seconds"], seconds, delta=0.05)

    def test_other_file_systems_have_no_modes(self):
        run = self.replay([], *self.CRAY, settings={"fs.type": "gpfs", "io.strategy": "cray"})
        self.assertEqual(self.ignored(run), {"cray_cb_write_lock_mode"})


class Lustre(Driver):
    settings = {"fs.type": "lustre", "fs.stripe_size": "64KiB", "fs.stripe_count": 2}
    UNIT = 64 << 10

    def test_independent_writes_are_sieved_by_stripe(self):
        # The last of 40 blocks begins at 1,000 + 39 x 4,000. No stripe ends in a gap.
        records = [*interleaved(1, 3990, gap=10, start=1000), "0 MPI_File_write count=159600"]
        run = self.replay(records, "ind_wr_buffer_size=4096", ranks=1)
        self.assertEqual(self.calls(), [(1000, self.UNIT - 1000, 0), (self.UNIT, self.UNIT, 0),
                                        (2 * self.UNIT, 160990 - 2 * self.UNIT, 0)])
        self.assertEqual(self.calls("read"), self.calls())
        self.assertEqual(self.ignored(run), {"ind_wr_buffer_size"})

    def test_a_write_inside_one_block_is_cut_but_not_read(self):
        self.replay([*interleaved(1, MIB, gap=10), "0 MPI_File_write count=100000"], ranks=1)
        self.assertEqual((self.calls(), self.calls("read")),
                         ([(0, self.UNIT, 0), (self.UNIT, 100000 - self.UNIT, 0)], []))

    def test_nonblocking_writes_have_even_domains(self):
        start = [*interleaved(8, self.UNIT), "* MPI_File_iwrite_all count=64KiB", "* MPI_Wait"]
        self.replay(start, "romio_cb_write=enable")
        self.assertEqual(self.calls(), [(i * self.UNIT, 2 * self.UNIT, i) for i in (0, 2, 4, 6)])

    def test_only_enable_sieves_collective_writes(self):
        for value, writes in ("enable", 1), ("automatic", 8), ("disable", 8):
            self.replay(blocks(8, 100, step=1000), f"romio_lustre_ds_in_coll={value}")
            self.assertEqual(len(self.calls()), writes)

    def test_a_list_that_names_no_host_fails_and_leaves_no_file(self):
        run = self.simulate("io_calls", 1, ranks=4, settings=self.settings, ok=False,
                            options=["--hint", "cb_config_list=elsewhere:1"])
        self.assertIn("matches no host", run.stderr)
        self.assertEqual(list(self.folder.glob("*.dat")), [])


class Gpfs(Driver):
    settings = {"fs.type": "gpfs", "fs.stripe_size": "1MiB"}

    def test_each_node_aggregates_whatever_the_hints(self):
        for hint in "cb_nodes=1", "cb_config_list=*:*", "cb_config_list=elsewhere:1":
            run = self.replay(blocks(8, MIB), hint)
            self.assertEqual(self.calls(), [(i * MIB, 2 * MIB, i) for i in (0, 2, 4, 6)])
            self.assertEqual(self.ignored(run), {hint.split("=")[0]})

    def test_a_sync_holds_every_rank_until_all_data_is_out(self):
        """Rank 0 has written nothing. Rank 1 comes after 1 s, with 0.1 s of data in its cache."""
        records = ["1 sleep time=1s", "1 MPI_File_write count=1e6", "* MPI_File_sync",
                   "0 sleep time=10s"]
        settings = {"fs.target_bandwidth": "10MBps", "fs.targets": 1}
        for strategy, seconds in ("gpfs", 11.1), ("vulcan", 11), ("romio", 10):
            run = self.replay(records, ranks=2, per_node=1,
                              settings={**settings, "io.strategy": strategy})
            self.assertAlmostEqual(run.summary["predicted_seconds"], seconds, delta=0.02)


class Nfs(Driver):
    settings = {"fs.type": "nfs"}

    def extra_seconds(self, records):
        """What the records take longer if each lock and unlock takes the server 1 s."""
        seconds = [self.replay(records, settings={"fs.lock_time": time}, ranks=2, per_node=1)
                   .summary["predicted_seconds"] for time in ("1ms", "1001ms")]
        return seconds[1] - seconds[0]

    def test_each_read_is_locked(self):
        records = ["* MPI_File_set_size size=1MiB", *["0 MPI_File_read count=100"] * 3]
        self.assert_close(self.extra_seconds(records), 3 * 2, 0.01)

    def test_only_writers_wait_for_each_other_and_under_open_mpi_always(self):
        """Rank 0 moves data for 1 s. Rank 1 moves other bytes, or the same, and then sleeps."""
        for library, call, offset, seconds in (("mpich", "read", 0, 10), ("mpich", "write", 0, 11),
                                               ("mpich", "write", MIB, 10),
                                               ("openmpi", "write", MIB, 11)):
            records = ["* MPI_File_set_size size=2MiB", f"0 MPI_File_{call}_at count=1e6",
                       "1 sleep time=1ms", f"1 MPI_File_{call}_at offset={offset} count=1",
                       "1 sleep time=10s"]
            run = self.replay(records, ranks=2, per_node=1,
                              settings={"mpi.library": library, "fs.process_bandwidth": "1MBps"})
            self.assertAlmostEqual(run.summary["predicted_seconds"], seconds, delta=0.05)


class Vulcan(Driver):
    settings = {"fs.type": "beegfs", "mpi.library": "openmpi"}

    def test_the_estimate_follows_the_view(self):
        """Open MPI 4.1.4 takes 8 of 64 ranks for a plain view, and 4 for one block of 64 KiB."""
        self.replay(blocks(64, 1024), ranks=64)
        self.assertEqual(self.callers(), list(range(0, 64, 8)))
        self.replay([*interleaved(64, 64 << 10), "* MPI_File_write_all count=64KiB"], ranks=64)
        self.assertEqual(self.callers(), [0, 16, 32, 48])

    def test_romios_hints_are_listed_as_ignored(self):
        hints = ["romio_cb_write=disable", "romio_ds_read=disable", "cb_config_list=*:1"]
        run = self.replay(blocks(8, MIB), "cb_nodes=3", *hints)
        self.assertEqual(self.callers(), [0, 3, 6])
        self.assertEqual(self.ignored(run), {hint.split("=")[0] for hint in hints})


class Advice(Driver):
    def test_findings_offer_only_hints_that_count(self):
        records = ["* loop records=1 times=100", *blocks(2, 10)]
        for library, offered in ("mpich", True), ("openmpi", False):
            run = self.replay(records, ranks=2, settings={"mpi.library": library, "fs.type": "nfs"})
            self.assertIn("small_requests", [found["id"] for found in run.summary["findings"]])
            self.assertEqual("romio_cb_write=enable" in json.dumps(run.summary), offered)

    def test_the_hints_of_pnetcdf_are_not_listed(self):
        self.write("t.txt", "farside-trace 1\nranks 1\n0 MPI_Info_create info=1\n" + "".join(
            f"0 MPI_Info_set info=1 key={key} value=1\n"
            for key in ("nc_var_align_size", "pnetcdf_subfiling", "colour")) + OPEN + " info=1\n")
        told = self.farside("replay", "t.txt")
        self.assertEqual(re.findall(r"Ignored hint (\w+)", told.stdout + told.stderr), ["colour"])


if __name__ == "__main__":
    harness.main()
