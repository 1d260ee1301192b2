"""Ranks that are processes, and the choice between those and fibers."""

import ctypes.util
import json
import os
import re
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

import harness

BOTH = "fiber", "process"
PROCESSES = {"rank.isolation": "process"}
RANKS = harness.program("isolation_ranks")
SOURCE = Path(__file__).with_name("isolation_ranks.c")


def lines(result):
    return sorted(result.stdout.splitlines())


def is_alive(process):
    try:
        return ") Z " not in Path(f"/proc/{process}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


class SameBytes(harness.Case):
    def outputs(self, isolation, name, *arguments, options=(), settings=None, ok=True):
        result = self.simulate(
            name, *arguments, ranks=9, settings={"rank.isolation": isolation, **(settings or {})},
            options=["--ranks-per-node", 4, "--trace", "t", "--accesses", "a", *options], ok=ok)
        summary = re.sub(rf'(isolation\W+){isolation}', r"\1", json.dumps(result.summary))
        made = {file.name: file.read_bytes() for file in self.folder.iterdir()
                if file.name != "summary.json"}
        for file in self.folder.iterdir():
            file.unlink()
        return result.stdout, summary, made

    def assert_same(self, *words, **how):
        with self.subTest(words=words, how=how):
            self.assertEqual(*(self.outputs(isolation, *words, **how) for isolation in BOTH))

    def test_the_workloads(self):
        for mode in "halo", "gups", "counter", "bulk", "tile", "alltoall":
            self.assert_same("workloads", mode)

    def test_the_models_that_stay_at_home(self):
        self.assert_same("workloads", "bulk", settings={"network.model": "flow"})
        self.assert_same("workloads", "tile", settings={"io.data": "discard"}, ok=False)
        self.assert_same("workloads", "halo", options=["--check"])

    def test_loops_that_are_skipped(self):
        for poll in "iprobe", "sync", "get":
            self.assert_same("p2p_loops", "wait", poll, 0, 0.01)

    def test_callbacks_files_and_children(self):
        self.assert_same("isolation_ranks", "programs", "x")
        self.assert_same("isolation_ranks", "timers")


class LikeRealProcesses(harness.Case):
    def like_mpich(self, part, isolation="auto", ranks=3):
        ours = self.simulate("isolation_ranks", part, ranks=ranks,
                             settings={"rank.isolation": isolation})
        modes = {file.name: file.stat().st_mode & 0o777 for file in self.folder.iterdir()}
        self.assertEqual(lines(ours), lines(self.mpich("isolation_ranks", part, ranks=ranks)))
        return modes

    def test_handlers_limits_descriptors_and_umask(self):
        modes = self.like_mpich("own")
        self.assertEqual([modes[name] for name in ("own-0", "own-1", "mpi-0", "mpi-1")],
                         [0o644, 0o600] * 2)

    def test_forks_locks_and_variables(self):
        for part in "forks", "locks", "variables":
            for isolation in BOTH:
                with self.subTest(part=part, isolation=isolation):
                    self.like_mpich(part, isolation)

    def test_the_variables_count_by_node(self):
        result = self.simulate("isolation_ranks", "variables", ranks=3,
                               options=["--ranks-per-node", 2])
        self.assertEqual(lines(result),
                         ["0: 0 of 3, 0 of 2", "1: 1 of 3, 1 of 2", "2: 2 of 3, 0 of 1"])

    def test_timers_and_poll_take_simulated_time_and_replay(self):
        wanted = ["start 0.00 0", "alarm 1.00 1", "interval 0.40 3", "timer 0.30 1", "poll 0.32 0"]
        for isolation in BOTH:
            result = self.simulate("isolation_ranks", "timers", options=["--trace", "t"],
                                   settings={"rank.isolation": isolation})
            self.assertEqual(lines(result), sorted(wanted * 2))
            self.farside("replay", "t", "--summary", "r.json")
            self.assertEqual(json.loads((self.folder / "r.json").read_text())["predicted_seconds"],
                             result.summary["predicted_seconds"])

    def test_a_watchdog_ends_a_rank_that_waits_in_mpi(self):
        line = 1 + next(number for number, text in enumerate(SOURCE.read_text().splitlines())
                        if "MPI_Barrier" in text)
        for isolation in BOTH:
            result = self.simulate("isolation_ranks", "watchdog", ok=False,
                                   settings={"rank.isolation": isolation})
            self.assertRegex(result.stderr, rf"rank 1 .*isolation_ranks.c:{line}: .*Alarm clock")
            self.assertEqual(result.summary["predicted_seconds"], 2)

    def test_ranks_that_compute_side_by_side_replay_to_the_same_time(self):
        live = self.simulate("isolation_ranks", "compute", ranks=6, options=["--trace", "t"],
                             settings={"compute.mode": "measured", **PROCESSES}).summary
        self.farside("replay", "t", "--summary", "r.json")
        self.assert_close(json.loads((self.folder / "r.json").read_text())["predicted_seconds"],
                          live["predicted_seconds"], 1e-4)

    def test_flushes_that_are_put_off_keep_their_count_and_time(self):
        """Each rank makes 200 of 1 ms."""
        slow = {"rma.flush_overhead": "1ms", "compute.mode": "measured", **PROCESSES}
        summary = self.simulate("isolation_ranks", "flushes", ranks=3, settings=slow).summary
        self.assertEqual(summary["calls"]["MPI_Win_flush_all"]["count"], 300)
        self.assert_close(summary["predicted_seconds"], 0.2, 0.03)


class SeveralPrograms(harness.Case):
    FIXED = harness.program("isolation_ranks_fixed")

    def test_they_form_one_job(self):
        words = ["-n", 2, RANKS, "programs", "a", ":", "-n", 1, self.FIXED, "programs", "b", ":",
                 "-np", 2, RANKS, "programs", "c"]
        real = self.mpich("isolation_ranks", *words[3:])
        platform = harness.SOURCE / "examples" / "disks-16.xml"
        for options in [], ["--set", "network.model=flow", "--platform", platform, "--check"]:
            (self.folder / "all").unlink()
            ours = self.farside("run", "--trace", "t", "--report", "r", *options, *words)
            self.assertEqual(lines(ours), lines(real))
            self.assertEqual((self.folder / "all").read_text(), "aabcc")

    def test_any_other_colon_is_an_argument(self):
        self.assertIn("0: program 0, :,", self.farside("run", RANKS, "programs", ":").stdout)

    def test_mistakes_are_named(self):
        for rest, message in [(["-n", 0, RANKS], "1 or more"), (["-n", 1], "RANKS PROGRAM"),
                              (["-n", 1, "./absent"], "cannot run ./absent"),
                              (["-n", 1, "true"], "rank 1 .* exited with status 0")]:
            result = self.farside("run", RANKS, "programs", "a", ":", *rest, ok=False)
            self.assertRegex(result.stderr, message)
        result = self.farside("run", "--set", "rank.isolation=fiber", RANKS, "x", ":", "-n", 1,
                              RANKS, "x", ok=False)
        self.assertIn("several programs needs ranks that are processes", result.stderr)


class FromOutside(harness.Case):
    def start(self, *options, handled=0):
        """Returns the run and its ranks' processes."""
        words = [harness.command("farside"), "run", "-n", 3, "--summary", "s.json", *options, RANKS,
                 "linger", int(handled)]
        run = subprocess.Popen(list(map(str, words)), cwd=self.folder, text=True,
                               stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(run.__exit__, None, None, None)
        self.addCleanup(run.kill)
        return run, [int(run.stdout.readline()) for _ in range(3)] if not options else []

    def assert_all_end(self, processes):
        deadline = time.monotonic() + 30
        while any(map(is_alive, processes)) and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertFalse(any(map(is_alive, processes)))

    def test_a_signal_reaches_every_rank(self):
        for number in signal.SIGUSR1, signal.SIGTERM:
            run, _ = self.start(handled=number)
            run.send_signal(number)
            self.assertEqual(run.wait(60), 0)

    def test_one_that_no_rank_handles_stops_the_run_with_a_report(self):
        run, processes = self.start()
        run.terminate()
        self.assertIn("interrupted at", run.communicate(timeout=60)[1])
        self.assert_all_end(processes)

    def test_a_rank_that_is_killed_is_named(self):
        run, processes = self.start()
        os.kill(processes[1], signal.SIGKILL)
        self.assertRegex(run.communicate(timeout=60)[1],
                         r"rank \d \(node-0\), after isolation_ranks.c:\d+: killed by SIGKILL")
        self.assertEqual(json.loads((self.folder / "s.json").read_text())["outcome"], "failed")
        self.assert_all_end(processes)

    def test_no_rank_outlives_a_run_that_is_killed(self):
        run, processes = self.start()
        run.kill()
        self.assert_all_end(processes)

    @unittest.skipUnless(shutil.which("gdb"), "gdb is not installed")
    def test_a_debugger_stops_one_rank(self):
        run, _ = self.start("--set", "rank.debug=1", handled=signal.SIGUSR1)
        process = re.search(r"rank 1 .* gdb -p (\d+)", run.stderr.readline())[1]
        session = self.execute("gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-p",
                               process, "-ex", "break usleep", "-ex", "break MPI_Allreduce", "-ex",
                               "continue", "-ex", "print 'isolation_ranks.c'::rank", "-ex",
                               "backtrace", ok=None)
        if "ptrace: " in session.stderr:
            self.skipTest("this system lets no debugger attach")
        self.assertRegex(session.stdout, r"(?s)\$1 = 1\n.* main .*isolation_ranks.c")


class Choice(harness.Case):
    def processes(self, name, ranks=3, **how):
        return len(set(self.simulate(name, ranks=ranks, **how).stdout.split()))

    def test_a_small_program_gets_fibers_and_one_with_large_globals_processes(self):
        self.assertEqual(self.processes("isolation_plain"), 1)
        self.assertEqual(self.processes("isolation_plain", settings=PROCESSES), 3)
        self.assertEqual(self.processes("isolation_large"), 3)
        self.assertEqual(self.processes("isolation_large", settings={"rank.isolation": "fiber"}), 1)

    def test_a_run_too_large_for_processes_says_what_is_shared(self):
        result = self.simulate("isolation_ranks", "nothing", ranks=8193)
        self.assertRegex(result.stderr, r"cannot be processes: there are more than \d+\n"
                                        r".*signal handlers \(\w+\).*umask")

    def test_processes_are_refused_where_they_cannot_work(self):
        result = self.simulate("isolation_plain", settings={**PROCESSES, "rank.privatize": "off"},
                               ok=False)
        self.assertIn("leave out rank.privatize=off", result.stderr)
        result = self.execute("prlimit", f"--as={2**36}", harness.command("farside"), "run",
                              *harness.set_options(PROCESSES), RANKS, "x", ok=False)
        self.assertIn("ulimit -v", result.stderr)

    @unittest.skipUnless(ctypes.util.find_library("jemalloc"), "jemalloc is not installed")
    def test_another_allocator(self):
        self.execute("mpicc.mpich", SOURCE.with_name("isolation_plain.c"), "-o", "linked",
                     "-l:libjemalloc.so.2")
        preloaded = {"LD_PRELOAD": "libjemalloc.so.2"}
        self.assertEqual(self.processes("isolation_plain", env=preloaded), 3)
        self.assertEqual(self.processes(self.folder / "linked"), 3)
        self.assertEqual(self.processes(self.folder / "linked",
                                        settings={"rank.isolation": "fiber"}), 1)

    def test_address_sanitizer_finds_an_overflow(self):
        self.execute("mpicc.mpich", "-g", "-fsanitize=address",
                     SOURCE.with_name("isolation_plain.c"), "-o", "checked")
        self.assertEqual(self.processes(self.folder / "checked"), 3)
        result = self.simulate(self.folder / "checked", "overflow", ok=False)
        self.assertRegex(result.stderr, r"(?s)heap-buffer-overflow.*rank \d .* exited with status")


class Wrappers(harness.Case):
    def test_a_script_may_set_the_library_path(self):
        plain = harness.program("isolation_plain")
        result = self.farside("run", "-n", 2, "env", "LD_LIBRARY_PATH=/usr/lib", plain)
        self.assertIn("for 2 ranks", result.stderr)

    def test_a_preloaded_profiler_does_not_make_a_child_an_mpi_program(self):
        self.write("tool.c", '#include <mpi.h>\n#include <stdio.h>\n'
                             'int MPI_Finalize(void) { puts("seen"); return PMPI_Finalize(); }\n')
        self.execute("mpicc.mpich", "-shared", "-fPIC", "tool.c", "-o", "tool.so")
        result = self.farside("run", "-n", 2, "env", f"LD_PRELOAD={self.folder}/tool.so", RANKS,
                              "programs", "a")
        self.assertEqual(result.stdout.count("seen"), 2)


if __name__ == "__main__":
    harness.main()
