"""What `farside run` starts and refuses, and `farside supports`."""

import json

import harness

MAIN = "int MPI_Init(void *, void *); int main(void) { return MPI_Init(0, 0); }\n"


class Launch(harness.Case):
    def refusal(self, program):
        return self.farside("run", "-n", 2, program, ok=False).stderr

    def linked_to(self, soname):
        """A program that needs a stand-in for another MPI library."""
        self.write("other.c", "int MPI_Init(void *argc, void *argv) { return 0; }\n")
        self.write("main.c", MAIN)
        self.execute("gcc", "-shared", f"-Wl,-soname,{soname}", "other.c", "-o", soname)
        self.execute("gcc", "main.c", f"./{soname}", "-Wl,-rpath,$ORIGIN", "-o", "linked")
        return "./linked"

    def script(self, text):
        self.write("start.sh", f"#!/bin/sh\n{text}\n").chmod(0o700)
        return "./start.sh"

    def test_through_a_script_that_changes_folder(self):
        script = self.script(f'mkdir in; cd in; "{harness.program("process_streams")}" "$@"')
        run = self.farside("run", "-n", 3, "--summary", "out.json", script, "two words", "", "-n")
        self.assertEqual(run.stdout, "[two words][][-n]")
        self.assertEqual(json.loads((self.folder / "out.json").read_text())["ranks"], 3)

    def test_mpiexec_inside_a_run(self):
        hello = harness.program("process_streams")
        script = self.script(f'mpiexec.mpich -hosts 127.0.0.1 -n 2 "{hello}"')
        self.assertIn("leave that launcher out", self.refusal(script))
        self.farside("run", hello, "word", env={"PMI_SIZE": "2"})

    def test_an_output_does_not_replace_the_program(self):
        script = self.script("true")
        told = self.farside("run", "--trace", "start.sh", script, ok=False).stderr
        self.assertIn("it is also an input", told)

    def test_missing_and_unfit_files(self):
        self.assertIn("No such file", self.refusal("./absent"))
        self.assertIn("directory", self.refusal("./"))
        self.assertIn("not executable", self.refusal(self.write("source.c", MAIN)))

    def test_a_program_without_mpi(self):
        self.assertIn("not an MPI program", self.refusal("true"))

    def test_a_static_program(self):
        self.write("main.c", "int main(void) { return 0; }\n")
        self.execute("gcc", "-static", "main.c", "-o", "static")
        self.assertRegex(self.refusal("./static"), r"statically.*\n.*smpicc")

    def test_other_mpi_libraries(self):
        self.assertIn("SMPI", self.refusal(self.linked_to("libsimgrid.so.3.32")))
        self.assertIn("Open MPI", self.refusal(self.linked_to("libmpi.so.40")))
        self.assertIn("Open MPI", self.refusal(self.script("./linked")))

    def test_upstream_mpichs_name(self):
        run = self.farside("run", "-n", 2, self.linked_to("libmpi.so.12"), ok=False)
        self.assertIn("without calling MPI_Finalize", run.stderr)


class Supports(harness.Case):
    def test_all_modelled(self):
        for name in "process_state", "process_fortran":
            self.assertIn("are modelled", self.farside("supports", harness.program(name)).stdout)

    def test_calls_in_libraries_and_in_fortran(self):
        self.write("port.c", "#include <mpi.h>\nvoid port(void) { MPI_Close_port(0); }\n")
        self.write("main.f90", "call MPI_Init(i)\ncall MPI_Comm_join(j, k, i)\nend\n")
        self.execute("mpicc.mpich", "-shared", "port.c", "-o", "libport.so")
        self.execute("mpif90.mpich", "main.f90", "-Wl,--no-as-needed", "./libport.so", "-o", "main")
        listed = self.farside("supports", "./main", ok=False).stdout.splitlines()
        self.assertIn("2 of the 3", listed[0])
        self.assertEqual([line.split() for line in listed[1:3]],
                         [["MPI_Close_port", "libport.so"], ["MPI_Comm_join", "main"]])

    def test_no_mpi(self):
        self.assertIn("no MPI calls", self.farside("supports", "true", ok=False).stderr)


if __name__ == "__main__":
    harness.main()
