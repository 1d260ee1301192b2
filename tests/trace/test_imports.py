"""What other tools' traces hold is replayed, or else named."""

import re
import shutil

import harness
from tracing import ON_TREE, Case

# OTF2's numbers for collectives.
OPS = ("Barrier Bcast Gather Gatherv Scatter Scatterv Allgather Allgatherv Alltoall Alltoallv "
       "Alltoallw Allreduce Reduce Reduce_scatter Scan Exscan Reduce_scatter_block create").split()
READ, WRITE = 0, 1
MPI_IO, POSIX, NETCDF = 0, 1, 2
CREATE, APPEND = 1, 2
MIB = 1 << 20


def region(name, start, end, *records):
    return [f"{start} Enter {name}", *(f"{end} {r}" for r in records), f"{end} Leave {name}"]


def access(handle, mode, asked, done):
    return f"IoOperationBegin {handle} {mode} {asked}", f"IoOperationComplete {handle} {done}"


class Otf2(Case):
    def archive(self, *ranks):
        """Each argument is the lines of one rank."""
        shutil.rmtree(self.folder / "script", ignore_errors=True)
        for name in "script.otf2", "script.def":
            (self.folder / name).unlink(missing_ok=True)
        script = "".join(f"{rank} {line}\n" for rank, lines in enumerate(ranks) for line in lines)
        self.execute(harness.program("otf2_script"), len(ranks), stdin=script)
        return "script.otf2"

    def collective(self, name, *totals):
        """The totals are what each rank sent and received. Rank 0 is the root."""
        return self.archive(*(
            region(f"MPI_{name}", 0, 9, f"MpiCollectiveEnd {OPS.index(name)} {sent} {received}")
            for sent, received in totals))

    def field(self, trace, name):
        """Its values, by rank."""
        return re.findall(rf" {name}=(\S+)", self.text(trace))

    def test_calls_without_records_are_named_and_keep_their_time(self):
        lines = [*region("MPI_Iallreduce", 0, 100), *region("MPI_Wait", 100, 1100),
                 *region("MPI_Barrier", 1100, 1500, "MpiCollectiveEnd 0 0 0"),
                 *region("MPI_Barrier", 1500, 11500), *region("MPI_Mrecv", 11500, 11500),
                 *region("MPI_Neighbor_alltoall", 11500, 111500)]
        self.farside("convert", self.archive(lines, lines), "--to", "trace", "-o", "run.trace")
        self.write("copy.txt", self.text())
        for trace in "script.otf2", "run.trace", "copy.txt":
            result = self.replay(trace)
            self.assertRegex(result.stderr,
                             r"warning: .*no records: MPI_Iallreduce \(2\), MPI_Barrier \(2\), "
                             r"MPI_Mrecv \(2\), MPI_Neighbor_alltoall \(2\)\n")
            self.assert_close(result.summary["predicted_seconds"], 0.1111, 1e-4)

    def test_regions_that_lose_nothing_get_no_warning(self):
        quiet = [*region("MPI_Init", 0, 1000, f"MpiCollectiveEnd {OPS.index('create')} 0 0"),
                 *region("MPI_Iprobe", 1000, 2000), *region("MPI_Test", 2000, 3000),
                 *region("MPI_Pack", 3000, 13000), "13000 BufferFlush 90000",
                 *region("MPI_Irecv", 90000, 90000, "MpiIrecvRequest 1"),
                 *region("MPI_Wait", 90000, 90000, "MpiRequestCancelled 1"),
                 *region("MPI_Send", 90000, 91000)]
        result = self.replay(self.archive(quiet + region("MPI_Send", 91000, 92000, "MpiSend 1 8"),
                                          quiet + region("MPI_Recv", 91000, 92000, "MpiRecv 0 8")))
        self.assertNotIn("warning", result.stderr)
        self.assert_close(result.summary["predicted_seconds"], 0.01, 1e-3)

    def test_records_that_are_left_out_are_named(self):
        for record, phrase in (("MeasurementOnOff 2", "measurement was turned off"),
                               ("MpiIrecvRequest 1", "MPI_Irecv that never complete"),
                               (f"IoAcquireLock {POSIX}", "locks on files"),
                               (f"IoCreateHandle {NETCDF} 0 0", "through NetCDF"),
                               ("MpiCollectiveEnd 19 0 0", "kind 19")):
            with self.subTest(record):
                result = self.replay(self.archive(region("MPI_Irecv", 0, 1, record)))
                self.assertRegex(result.stderr, f"warning: .*{phrase}")

    def test_making_a_communicator_holds_ranks_together(self):
        made = f"MpiCollectiveEnd {OPS.index('create')} 0 0"
        early = [*region("MPI_Comm_split", 0, 5000, made), *region("work", 5000, 8000)]
        late = [*region("work", 0, 5000), *region("MPI_Comm_split", 5000, 5000, made)]
        self.assert_close(self.seconds(self.archive(early, late)), 0.008, 0.01)

    def test_a_test_of_a_window_that_fails_ends_no_epoch(self):
        calls = ("post", 1), ("start", 1), ("test", 0), ("complete", 3), ("test", 3)
        lines = [line for name, level in calls
                 for line in region(f"MPI_Win_{name}", 0, 0, f"RmaGroupSync {level}")]
        self.assertEqual(self.text(self.archive(lines)).count("MPI_Win_wait"), 1)

    def test_uneven_collectives_keep_each_ranks_block(self):
        # The blocks are 10, 20 and 90 bytes. The second of each pair is in place.
        for name, field, totals, ranks in (
                ("Gatherv", "recvcounts", [(10, 120), (20, 0), (90, 0)], 1),
                ("Scatterv", "sendcounts", [(120, 10), (0, 20), (0, 90)], 1),
                ("Allgatherv", "recvcounts", [(30, 120), (60, 120), (270, 120)], 3),
                ("Allgatherv", "recvcounts", [(20, 110), (40, 100), (180, 30)], 3),
                ("Reduce_scatter", "recvcounts", [(120, 30), (120, 60), (120, 270)], 3),
                ("Reduce_scatter", "recvcounts", [(110, 20), (100, 40), (30, 180)], 3)):
            with self.subTest(name=name, totals=totals):
                trace = self.collective(name, *totals)
                self.assertEqual(self.field(trace, field)[:ranks], ["10,20,90"] * ranks)
                self.replay(trace)

    def test_an_uneven_alltoall_keeps_each_ranks_total(self):
        trace = self.collective("Alltoallv", (0, 300), (1000, 0), (4, 704))
        self.assertEqual(self.field(trace, "sendcounts"), ["0,0,0", "299,0,701", "1,0,3"])
        self.assertEqual(self.field(trace, "recvcounts"), ["0,299,1", "0,0,0", "0,701,3"])
        # One rank's 64 MiB cross its link of 12.5 GB/s, however small the mean is.
        trace = self.collective("Alltoallv", (64 * MIB, 0), *[(0, 16 * MIB)] * 4)
        self.assert_close(self.seconds(trace, *ON_TREE), 64 * MIB / 12.5e9, 0.02)

    def test_blocks_in_place(self):
        for name, field, totals in (("Allreduce", "count", [(14, 14)] * 3),
                                    ("Reduce", "count", [(0, 14), (7, 0), (7, 0)]),
                                    ("Scatter", "recvcount", [(14, 0), (0, 7), (0, 7)]),
                                    ("Scan", "count", [(14, 0), (7, 7), (0, 14)]),
                                    ("Scan", "count", [(21, 7), (14, 14), (7, 21)])):
            with self.subTest(name=name, totals=totals):
                self.assertEqual(self.field(self.collective(name, *totals), field), ["7"] * 3)

    def test_sizes_that_do_not_fit_are_refused(self):
        for name, totals in (("Scatter", [(2 << 30, 0), (0, 0)]), ("Bcast", [(16, 8), (0, 16)]),
                             ("Allreduce", [(16, 16), (32, 32)]), ("Gather", [(8, 16), (64, 0)]),
                             ("Alltoall", [(64, 16), (64, 16)]), ("Gatherv", [(8, 16), (64, 0)])):
            with self.subTest(name):
                told = self.replay(self.collective(name, *totals), ok=False).stderr
                self.assertRegex(told, rf"MPI_{name} .*expects? \d+")

    def test_an_uneven_export_replays_as_its_source(self):
        self.write("run.trace", """farside-trace 1
            ranks 3
            0 MPI_Gatherv sendcount=8 recvcounts=8,16,9MiB displs=0,0,0
            1 MPI_Gatherv sendcount=16
            2 MPI_Gatherv sendcount=9MiB
            * MPI_Reduce_scatter recvcounts=3MiB,5,1MiB
            """)
        self.farside("convert", "run.trace", "--to", "otf2", "-o", "out.otf2")
        self.assert_close(self.seconds("out.otf2", *ON_TREE), self.seconds("run.trace", *ON_TREE))

    def test_files(self):
        serial = [f"IoCreateHandle {POSIX} {CREATE} 0", *access(POSIX, WRITE, 100, 100),
                  f"IoDestroyHandle {POSIX}", f"IoCreateHandle {POSIX} 0 {APPEND}",
                  *access(POSIX, WRITE, 4096, 50), f"IoDestroyHandle {POSIX}",
                  f"IoDeleteFile {POSIX}"]
        text = self.text(self.archive([f"0 {record}" for record in serial]))
        self.assertRegex(text, r"(?s)posix_write file=2 offset=100 bytes=50.*posix_unlink")
        lines = [*region("MPI_File_open", 0, 0, f"IoCreateHandle {MPI_IO} {CREATE} 0"),
                 *region("MPI_File_write", 0, 0, *access(MPI_IO, WRITE, MIB, MIB)),
                 *region("MPI_File_sync", 0, 0),
                 *region("MPI_File_close", 0, 0, f"IoDestroyHandle {MPI_IO}")]
        result = self.replay(self.archive(lines, lines))
        self.assertEqual(result.summary["calls"]["MPI_File_sync"]["count"], 2)
        self.assertNotIn("warning", result.stderr)


class Text(Case):
    DXT = ("# darshan log version: 3.41\n# nprocs: 1\n{}\n# DXT, file_id: 1, file_name: out\n"
           "# DXT, write_count: {}, read_count: 0\n X_POSIX 0 write 0 0 4096 0.0 0.1\n")

    def told(self, text):
        return self.replay(self.write("t.txt", text)).stderr

    def test_an_incomplete_darshan_log(self):
        self.assertNotIn("warning", self.told(self.DXT.format("", 1)))
        for level in "WARNING", "ERROR":
            said = f"# *{level}*:\u00a0The DXT_POSIX module contains incomplete data!"
            self.assertRegex(self.told(self.DXT.format(said, 1)),
                             "warning: .*DXT_POSIX module is incomplete")
        self.assertRegex(self.told(self.DXT.format("", 3)), "warning: .*announces 3 .* lists 1")

    def test_what_a_darshan_log_has_and_a_replay_does_not_use(self):
        for lines, phrase in (("# STDIO module: 51 bytes (compressed), ver=2", "stdio"),
                              ("# DXT, Lustre stripe components:", "stripes"),
                              ("# DXT, rank: 0, hostname: a\n# DXT, rank: 1, hostname: b",
                               "hosts")):
            self.assertIn(phrase, self.told(self.DXT.format(lines, 1)))

    def test_an_smpi_trace_that_is_cut_short_or_has_stray_waits(self):
        self.assertNotIn("warning", self.told("0 init\n0 compute 1\n0 finalize\n"))
        self.assertRegex(self.told("0 init\n0 finalize\n1 init\n"),
                         "warning: .*rank 1 has an init")
        self.assertRegex(self.told("0 wait 0 1 5\n"), "warning: .*waits that fit no")


harness.main()
