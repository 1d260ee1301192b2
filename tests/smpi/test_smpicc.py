"""The compiler wrappers, and all the commands from a prefix that has moved."""

import os
from pathlib import Path

import harness

HERE = Path(__file__).resolve().parent
TESTS = harness.SOURCE / "tests"

PROJECT = """cmake_minimum_required(VERSION 3.25)
project(User C)
find_package(MPI REQUIRED)
include(CheckFunctionExists)
check_function_exists(MPI_Put HAS_PUT)
check_function_exists(no_such_function HAS_NONSENSE)
if(NOT HAS_PUT OR HAS_NONSENSE)
  message(FATAL_ERROR "linking says nothing")
endif()
add_executable(hello "{source}")
"""


class Compilers(harness.Case):
    def command(self, name, *words, **how):
        return self.execute(harness.command(name), *words, **how)

    def test_extensions(self):
        self.command("smpicc", "-O1", "-Wall", "-Werror", f"-I{TESTS}", HERE / "extensions.c")
        self.command("smpirun", "-np", 3, "-platform", HERE / "hosts.xml",
                     "--cfg=smpi/host-speed:2Gf", "./a.out")

    def test_cxx_and_fortran(self):
        self.command("smpicxx", f"-I{TESTS}", TESTS / "preload" / "process_cxx.cpp", "-o", "cxx")
        self.assertIn("2 prints ff", self.command("smpirun", "-np", 3, "./cxx").stdout)
        self.command("smpif90", "-c", TESTS / "preload" / "process_fortran.f90", "-o", "f.o")
        self.command("smpif90", "f.o", "-o", "fortran")
        self.assertIn("2 has 3 2 3", self.command("smpirun", "-np", 3, "./fortran").stdout)

    def test_a_program_runs_by_itself_as_configure_expects(self):
        self.command("smpicc", HERE / "hello.c")
        alone = self.execute("./a.out")
        self.assertEqual((len(alone.stdout.splitlines()), alone.stderr), (1, ""))
        self.assertIn("SMPI_H", self.command("smpicc", "-E", "-dM", HERE / "hello.c").stdout)

    def test_as_cmakes_compiler(self):
        self.write("CMakeLists.txt", PROJECT.format(source=HERE / "hello.c"))
        self.execute("cmake", "-B", "out", f"-DCMAKE_C_COMPILER={harness.command('smpicc')}")
        self.execute("cmake", "--build", "out")
        self.assertEqual(len(self.command("smpirun", "-np", 3, "out/hello").stdout.splitlines()), 3)

    def test_check_instruments_without_the_sanitizers_library(self):
        self.command("smpicc", "--check", HERE / "hello.c")
        self.assertIn("__tsan_write", self.execute("nm", "-D", "a.out").stdout)
        self.assertNotIn("libtsan", self.execute("readelf", "-d", "a.out").stdout)
        self.command("smpirun", "-np", 2, "./a.out")

    def test_help_and_version(self):
        for name in "smpirun", "smpicc", "smpicxx", "smpif90":
            with self.subTest(name):
                self.assertIn(f"Example:\n  {name} ", self.command(name, "--help").stdout)
                self.assertRegex(self.command(name, "--version").stdout, rf"^{name} \(farside\) \d")

    def test_from_a_moved_prefix_with_spaces(self):
        self.execute("cmake", "--install", harness.BUILD, "--prefix", "first")
        prefix = (self.folder / "first").rename(self.folder / "moved, with spaces")
        env = {"PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}
        self.assertIn(f'-I"{prefix}', self.execute("smpicc", "-show", env=env).stdout)
        self.execute("smpicc", "--check", HERE / "hello.c", "-o", "my hello", env=env)
        prefix = prefix.rename(self.folder / "moved again")
        run = self.execute(prefix / "bin" / "smpirun", "-np", 3, "./my hello")
        self.assertEqual(len(run.stdout.splitlines()), 3)


if __name__ == "__main__":
    harness.main()
