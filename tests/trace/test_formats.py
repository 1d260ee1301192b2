"""Other tools' formats, checked against those tools."""

import collections
import json
import re
import shutil

import harness
from tracing import FAT_TREE, ON_TREE, Case

DXT = """# darshan log version: 3.41
# nprocs: 3
# DXT, file_id: 1, file_name: /scratch/a b.dat
# DXT, rank: 1, hostname: n1
 X_POSIX  1  write  0  0     4096  0.5000  0.7500  [ 3]
 X_POSIX  1  write  1  8192  100   2.0000  2.2500  [ 3]
 X_POSIX  1  read   0  0     512   1.0000  1.5000  [ 3]
# DXT, file_id: 1, file_name: /scratch/a b.dat
 X_MPIIO  1  write  0  0     4096  0.4000  0.8000
"""


class Formats(Case):
    def need(self, tool):
        return shutil.which(tool, path="/usr/bin") or self.skipTest(f"{tool} is not installed")

    def convert(self, to, output):
        return self.farside("convert", "run.trace", "--to", to, "-o", output)

    def smpirun(self, *words):
        return self.execute(self.need("smpirun"), "-np", 4, "-platform", FAT_TREE,
                            "--cfg=smpi/simulate-computation:no", *words)

    def live_plain(self):
        live = self.trace("traced_calls", "plain", ranks=4, options=ON_TREE)
        return live.summary["predicted_seconds"]

    def test_a_trace_from_smpi_replays(self):
        source = harness.SOURCE / "tests" / "trace" / "traced_calls.c"
        self.execute(self.need("smpicc"), "-w", source, "-o", "on_smpi")
        self.smpirun("-trace-ti", "-trace-file", "smpi.txt", "./on_smpi", "plain")
        self.assert_close(self.seconds("smpi.txt", *ON_TREE), self.live_plain(), 0.01)

    def test_smpi_replays_our_export(self):
        live = self.live_plain()
        self.convert("ti", "ours.txt")
        self.assertRegex(self.smpirun("-replay", "ours.txt").stderr, r"Simulation time 0\.\d*[1-9]")
        self.assert_close(self.seconds("ours.txt", *ON_TREE), live, 0.01)

    def test_buffered_cancelled_and_wildcard_messages_still_match(self):
        # Rank 2's message comes first. The barriers push the first line out to the file.
        for barriers in (1, 500):
            self.write("run.trace", f"""farside-trace 1
                ranks 4
                0 MPI_Irecv source=MPI_ANY_SOURCE tag=MPI_ANY_TAG count=8
                0 MPI_Irecv source=3 count=8 request=2
                2 MPI_Send dest=0 tag=5 count=8
                * loop records=1 times={barriers}
                * MPI_Barrier
                0 MPI_Wait
                0 MPI_Cancel request=2
                0 MPI_Wait request=2
                * MPI_Buffer_attach size=2MiB
                0 MPI_Bsend dest=1 count=1MiB
                1 MPI_Bsend dest=0 count=1MiB
                0 MPI_Recv source=1 count=1MiB
                1 MPI_Recv source=0 count=1MiB
                """)
            self.convert("ti", "ours.txt")
            lines = (self.folder / "ours.txt_files" / "rank-1.txt").read_text().splitlines()
            self.assertEqual([line.split() for line in lines if "irecv" in line],
                             ["0 irecv 2 5 8 6".split(), "# irecv 3 0 8 6".split()])
            self.replay("ours.txt")
            self.assertRegex(self.smpirun("-replay", "ours.txt").stderr, "Simulation time")

    def test_old_and_new_smpi_traces_agree(self):
        self.write("old.txt", "0 init\n1 init\n0 compute 5e7\n0 Isend 1 1e6 0\n0 wait\n"
                              "1 recv 0 1e6 0\n0 finalize\n1 finalize")
        self.write("new.txt", "0 init 1\n1 init 1\n0 compute 5e7\n0 isend 1 4 1e6\n0 wait 0 1 4\n"
                              "1 recv 0 4 1e6\n0 finalize\n1 finalize\n")
        self.assertEqual(self.seconds("old.txt", *ON_TREE), self.seconds("new.txt", *ON_TREE))
        self.assert_close(self.seconds("old.txt", *ON_TREE), 5e7 / 50e9 + 8e6 / 12.5e9, 0.02)

    def test_smpi_s_rma_and_io_lines_say_what_is_assumed(self):
        lines = ("init", "Win_lock", "Put 1 0 3 1", "Win_flush", "Win_unlock", "Win_fence",
                 "Get 0 0 3 0", "Win_fence", "IO - write_at_all 1.04858e+06", "finalize")
        self.write("t.txt", "".join(f"{rank} {line}\n" for rank in (0, 1) for line in lines))
        told = self.replay("t.txt", "--accesses", "a.csv").stderr
        self.assertIn("no windows", told)
        self.assertIn("1,write,1048580,1048580", (self.folder / "a.csv").read_text())
        self.write("t.txt", "0 init\n0 send 0\n")
        self.assertIn("t.txt:2: send needs", self.replay("t.txt", ok=False).stderr)

    def test_paje(self):
        self.trace("workloads", "halo", 3, ranks=4, options=ON_TREE)
        self.convert("paje", "run.paje")
        rows = self.execute(self.need("pj_dump"), "run.paje").stdout.splitlines()
        kinds = collections.Counter((row.split(", ")[0], row.split(", ")[-1]) for row in rows)
        self.assertEqual(kinds["State", "PMPI_Put"], 4 * 3 * 4)
        self.assertGreaterEqual(sum(row.startswith("Link") and "RMA" in row for row in rows), 48)

    def test_perfetto(self):
        self.trace("workloads", "tile", ranks=4, options=ON_TREE)
        self.convert("perfetto", "run.json")
        events = json.loads((self.folder / "run.json").read_text())["traceEvents"]
        self.assertEqual(sum(event["name"] == "MPI_File_write_all" for event in events), 4)
        starts, ends = ({e["id"] for e in events if e["ph"] == phase} for phase in "sf")
        self.assertTrue(starts and starts == ends)
        self.assertEqual({event["pid"] for event in events if event["name"] == "busy"}, {2, 3})

    def test_perfetto_s_slices_do_not_overlap_in_whole_nanoseconds(self):
        self.write("run.trace", "farside-trace 1\nranks 1\n0 loop records=2 times=5\n"
                                "0 sleep time=1600ps\n0 compute time=2700ps\n")
        self.convert("perfetto", "run.json")
        events = json.loads((self.folder / "run.json").read_text())["traceEvents"]
        slices = [(round(event["ts"] * 1000), round(event["dur"] * 1000)) for event in events
                  if event["name"] in ("sleeping", "computing")]
        # They end at 1.6, 4.3, 5.9, 8.6, 10.2, 12.9, 14.5, 17.2, 18.8 and 21.5 ns.
        ends = [0, 2, 4, 6, 9, 10, 13, 15, 17, 19, 22]
        self.assertEqual(slices, [(a, b - a) for a, b in zip(ends, ends[1:])])

    def test_otf2_has_rma_and_io_records(self):
        self.trace("traced_calls", "plain", "polls", "objects", "windows", "files", ranks=3)
        self.convert("otf2", "out")
        printed = self.execute(self.need("otf2-print"), "-Werror", "out/traces.otf2")
        self.assertEqual(printed.stderr, "")
        records = collections.Counter(re.findall(r"^[A-Z_]+", printed.stdout, re.M))
        self.assertEqual((records["RMA_PUT"], records["RMA_GET"]), (3, 3 * 4))
        self.assertEqual(records["IO_OPERATION_BEGIN"], 3 * 4)
        self.assertEqual(records["MPI_SEND"] + records["MPI_ISEND"],
                         records["MPI_RECV"] + records["MPI_IRECV"])
        self.replay("out/traces.otf2")

    def test_otf2_replays_as_the_run(self):
        for workload in ("halo", "counter", "bulk", "alltoall"):
            with self.subTest(workload):
                live = self.trace("workloads", workload, ranks=4, options=ON_TREE)
                self.convert("otf2", f"{workload}.otf2")
                self.assert_close(self.seconds(f"{workload}.otf2", *ON_TREE),
                                  live.summary["predicted_seconds"], 0.05)
        self.write("bad.otf2", "nothing")
        self.assertIn("bad.otf2: cannot read", self.replay("bad.otf2", ok=False).stderr)

    def test_dxt(self):
        self.write("dxt.txt", DXT)
        result = self.replay("dxt.txt", "--accesses", "a.csv")
        rows = [row.split(",")[:4] for row in (self.folder / "a.csv").read_text().splitlines()[1:]]
        self.assertEqual(rows, [["1", "write", "0", "4096"], ["1", "read", "0", "512"],
                                ["1", "write", "8192", "100"]])
        self.assertEqual(result.summary["ranks"], 3)
        self.assert_close(result.summary["predicted_seconds"], 0.5 + 0.25 + 0.5, 0.01)
        self.write("dxt.txt", DXT + " X_POSIX 7 write 0 0 1 0.1 0.2\n")
        self.assertIn("dxt.txt:10: the job has no rank 7", self.replay("dxt.txt", ok=False).stderr)


harness.main()
