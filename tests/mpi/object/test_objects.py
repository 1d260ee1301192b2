"""What programs attach to MPI's objects, from C, Fortran and C++."""

from pathlib import Path

import harness

HERE = Path(__file__).resolve().parent


class Objects(harness.Case):
    def test_attributes_names_info_and_handlers(self):
        self.simulate("object_cases", "farside")

    def test_mpich_agrees(self):
        self.mpich("object_cases")

    def test_a_fatal_error_names_the_rank_the_line_and_the_class(self):
        lines = (HERE / "object_cases.c").read_text().splitlines()
        line = next(number for number, text in enumerate(lines, 1) if "the fatal line" in text)
        result = self.simulate("object_cases", "fatal", ok=False)
        self.assertRegex(
            result.stderr,
            rf"farside: rank 1 \(.+\), object_cases.c:{line}: MPI_Type_contiguous_c was given "
            r"the negative count -7 \(MPI_ERR_COUNT\)\n",
        )
        self.assertEqual(result.summary["outcome"], "failed")

    def words_from(self, compiler, source):
        binary = self.folder / "bindings"
        self.execute(compiler, HERE / source, "-o", binary)
        words = self.simulate(binary, ranks=1).stdout.split()
        self.assertEqual(words, self.mpich(binary, ranks=1).stdout.split())
        return " ".join(words)

    def test_fortran_attributes(self):
        self.assertEqual(
            self.words_from("mpif90.mpich", "bindings.f90"),
            f"T {2**28 - 1} T {2**40 + 5} T 12 T 4",
        )

    def test_cxx_callbacks(self):
        self.assertEqual(self.words_from("mpicxx.mpich", "bindings.cpp"), "42 1 4 1 x 6")


if __name__ == "__main__":
    harness.main()
