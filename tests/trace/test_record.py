"""Traces of runs on real MPICH."""

import re

import harness
from tracing import Case

MODES = ("plain", "polls", "objects", "windows", "files")


def collectives(text):
    """The records that name only predefined objects, without sites and times."""
    names = "All[rgt]|Bcast|Gather|Scatter|Reduce|Scan"
    return re.findall(rf"^(\d MPI_(?:{names}).*) site=", text, re.M)


class Record(Case):
    def record(self, *arguments, name="traced_calls", env=None, **how):
        launcher = ["mpiexec.mpich", "-hosts", "127.0.0.1", "-n", 2]
        return self.farside("record", "-o", "real run.trace", "--", *launcher,
                            harness.program(name), *arguments,
                            env={"UCX_RCACHE_ENABLE": "n", "UCX_TLS": "self,sm", **(env or {})},
                            **how)

    def test_a_recording_replays_as_the_program_runs(self):
        self.record(*MODES[:4])
        live = self.trace("traced_calls", *MODES[:4]).summary["predicted_seconds"]
        recorded = self.text("real run.trace")
        self.assertEqual(len(collectives(recorded)), 2 * 13)
        self.assertEqual(collectives(recorded), collectives(self.text()))
        self.assertIn("site=traced_calls.c:", recorded)
        self.assert_close(self.seconds("real run.trace", "--set", "compute.mode=off"), live, 0.05)
        self.assertGreater(self.seconds("real run.trace"), live)
        self.assertEqual(list(self.folder.glob("*.ranks-*")), [])

    def test_the_command_may_name_an_empty_or_earlier_trace(self):
        self.write("real run.trace", "")
        for _ in range(2):
            told = self.record("waitany", "real run.trace", name="traced_master").stderr
            self.assertIn("recorded 2 ranks", told)

    def test_a_wildcard_is_held_to_its_match(self):
        self.record("waitany", name="traced_master")
        self.assertRegex(self.text("real run.trace"), "MPI_Irecv.* source=1 tag=1 ")

    def test_fortran_2008_calls_are_recorded_with_their_lines(self):
        self.write("f08.f90", "use mpi_f08\ncall MPI_Init()\ncall MPI_Barrier(MPI_COMM_WORLD)\n"
                              "call MPI_Finalize()\nend\n")
        self.execute("mpif90.mpich", "-g", "f08.f90", "-o", "f08")
        self.record(name=self.folder / "f08")
        calls = re.findall(r"^1 (MPI_\w+) .*site=(\S+)", self.text("real run.trace"), re.M)
        self.assertEqual(calls, [("MPI_Init", "f08.f90:2"), ("MPI_Barrier", "f08.f90:3"),
                                 ("MPI_Finalize", "f08.f90:4")])

    def test_files_are_described(self):
        self.record("files")
        recorded = self.text("real run.trace")
        self.assertIn('host="size 1000000\\n"', recorded)
        self.assertRegex(recorded, "0 MPI_File_close.*\n(0 compute.*\n)?0 MPI_Finalize")
        self.replay("real run.trace")

    def test_crays_hints_are_kept(self):
        self.record("files", env={"MPICH_MPIIO_HINTS": "*.h5:cb_nodes=1,\n*:colour=red"})
        self.assertIn("Ignored hint colour=red", self.farside("replay", "real run.trace").stderr)

    def test_a_crash_leaves_a_trace(self):
        self.record("crash", ok=False)
        self.assertIn("1 MPI_Barrier", self.text("real run.trace"))

    def test_a_command_without_mpi_is_refused(self):
        result = self.farside("record", "-o", "t", "--", "true", ok=False)
        self.assertIn("no process called MPI_Init", result.stderr)


harness.main()
