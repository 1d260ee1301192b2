"""Ranks behave like processes."""

from pathlib import Path

import harness

OPTIONS = ["-ab", "-c", "VALUE", "operand", "--long=7"]
GIVEN = {"GIVEN": "1"}


def lines(text):
    return sorted(text.splitlines())


def marked(source, mark):
    """FILE:LINE of the line of a test program that has this comment."""
    text = (Path(__file__).parent / source).read_text().splitlines()
    ends = (f"/* {mark} */", f"! {mark}")
    return f"{source}:{next(i for i, line in enumerate(text, 1) if line.endswith(ends))}"


class State(harness.Case):
    def test_as_under_mpich_pie_or_not(self):
        real = self.mpich("process_state", *OPTIONS, env=GIVEN)
        for name in "process_state", "process_state_fixed":
            with self.subTest(name):
                run = self.simulate(name, *OPTIONS, env=GIVEN)
                self.assertEqual(lines(run.stdout), lines(real.stdout))

    def test_exit_order_and_children(self):
        output = self.simulate("process_state", *OPTIONS, ranks=5, env=GIVEN).stdout.splitlines()
        for rank in range(5):
            self.assertLess(output.index(f"{rank} atexit"), output.index(f"{rank} destructor"))
            child = self.folder / f"rank-{rank}" / "from-child"
            self.assertEqual(child.read_text(), f"rank-{rank}\n")

    def test_outputs_stay_in_the_first_folder(self):
        program = harness.program("process_state")
        self.farside("run", "-n", 2, "--summary", "here.json", program, *OPTIONS, env=GIVEN)
        self.assertTrue((self.folder / "here.json").exists())

    def test_cxx(self):
        expected = ["0 prints 255", "2 prints ff"]
        for what in "global", "thread-local":
            expected += [f"{rank} destroys {what}" for rank in range(3)]
        self.assertEqual(lines(self.simulate("process_cxx", ranks=3).stdout), sorted(expected))

    def test_fortran_with_more_ranks_than_linux_has_keys(self):
        ranks = 400
        run = self.simulate("process_fortran", ranks=ranks)
        expected = [f"{r} has {ranks * (ranks - 1) // 2} 2 {r + 1}" for r in range(ranks)]
        self.assertEqual(lines(run.stdout), sorted(expected))
        for rank in range(4):
            self.assertEqual((self.folder / f"unit-{rank}").read_text(), f"{rank}\n")

    def test_fortran_calls_name_the_users_line(self):
        for interface in "header", "module", "f08":
            with self.subTest(interface):
                run = self.simulate("process_fortran", interface, ok=False)
                self.assertIn(marked("process_fortran.f90", interface), run.stderr)

    def test_dlopen(self):
        expected = [f"{rank} unloads with {11 * rank + 3}" for rank in range(3)]
        for name in "process_plugins", "process_host":
            with self.subTest(name):
                self.assertEqual(lines(self.simulate(name, ranks=3).stdout), expected)

    def test_a_program_that_is_started_again_reads_its_input_anew(self):
        self.write("input", "xyz")
        run = [harness.command("farside"), "run", "-n", 2, harness.program("process_host")]
        said = self.execute("sh", "-c", '"$@" <input', "sh", *run).stdout
        self.assertEqual(said.count("read x"), 1)

    def test_openmp_and_threads(self):
        self.assertEqual(self.simulate("process_threads", ranks=4).summary["outcome"], "ok")

    def test_communication_from_a_thread_is_refused(self):
        run = self.simulate("process_threads", "communicate", ok=False)
        self.assertIn(marked("process_threads.c", "thread"), run.stderr)
        self.assertIn("MPI_THREAD_FUNNELED", run.stderr)

    def test_folded_blocks_are_shared(self):
        folded = {"memory.fold_threshold": "1MiB"}
        seen = self.simulate("process_time", "fold", ranks=100, settings=folded).stdout.split()
        self.assertEqual((len(seen), len(set(seen))), (100, 1))

    def test_static_arrays_are_folded_when_they_are_too_many(self):
        folded = {"memory.fold_threshold": "1MiB"}
        # 128 MiB for each of 8 ranks is just memory.static_limit.
        run = self.simulate("process_arrays", ranks=8, settings=folded)
        self.assertEqual(lines(run.stdout), [f"{rank} 7 TTT" for rank in range(8)])
        run = self.simulate("process_arrays", ranks=2000, settings=folded)
        rows = [line.split() for line in run.stdout.splitlines()]
        self.assertEqual(sorted(int(row[0]) for row in rows), list(range(2000)))
        self.assertEqual({row[1] for row in rows}, {"1999"})
        self.assertEqual(sum(row[2] == "FFF" for row in rows), 1999)
        self.assertIn("128 MiB of static arrays are folded", run.stderr)


class Streams(harness.Case):
    def test_lines_never_mix(self):
        run = self.simulate("process_streams", "pieces", ranks=3, options=["--quiet"])
        texts = "begins, flushes, writes and ends", "has no line end"
        self.assertEqual(lines(run.stdout), [f"{r} {text}" for r in range(3) for text in texts])
        self.assertEqual(lines(run.stderr), [f"{r} complains aloud" for r in range(3)])

    def test_redirection_is_the_ranks_own(self):
        run = self.simulate("process_streams", "redirect", ranks=5)
        self.assertEqual(lines(run.stdout), ["2 is back", "from 0", "from 4"])
        self.assertEqual((self.folder / "reopened").read_text(), "from 1\n")
        self.assertEqual((self.folder / "duplicated").read_text(), "from 2\n")

    def test_rank_0_reads_standard_input(self):
        self.write("own-input", "x\ny\n")
        run = self.simulate("process_streams", "input", ranks=4, stdin="a\nb\n")
        self.assertEqual(lines(run.stdout), ["0 read a", "0 read b", "2 read x", "2 read y"])


class Time(harness.Case):
    def predict(self, how, **options):
        return self.simulate("process_time", how, **options).summary["predicted_seconds"]

    def test_sleeps_and_clocks(self):
        self.assert_close(self.predict("sleep"), 1002.75)

    def test_a_loop_on_the_clock_ends(self):
        self.assert_close(self.predict("watch"), 0.25, 1e-4)

    def test_measured_computing_scales_to_the_host(self):
        platform = ["--platform", harness.SOURCE / "examples" / "fat-tree-1024.xml"]  # 50Gf
        for speed, seconds in ("50Gf", 0.05), ("500Gf", 0.5):
            measured = {"compute.mode": "measured", "compute.host_speed": speed}
            self.assert_close(self.predict("compute", options=platform, settings=measured), seconds,
                              0.2)
        self.assertEqual(self.predict("compute"), 0)


class Spinning(harness.Case):
    def test_a_spinning_rank_yields_and_repeats(self):
        for how in "plain", "yielding":
            with self.subTest(how):
                first, second = (self.simulate("process_spin", how).stdout for _ in range(2))
                self.assertEqual(first, second)
                self.assert_close(float(first), 1e-3, 1 / 200)

    def test_measured_computing_does_not_hide_a_spin(self):
        run = self.simulate("process_spin", "never", ok=False, timeout=60,
                            settings={"compute.mode": "measured"})
        self.assertIn("the rank spins", run.stderr)

    def test_a_counting_loop_ends(self):
        self.simulate("process_spin", "counting", settings={"compute.mode": "measured"})
        run = self.simulate("process_spin", "counting")
        self.assertRegex(run.stderr, r"rank 0 .*process_spin.c:\d+: .*no MPI call")

    def test_a_loop_that_counts_where_no_register_shows_it_is_work(self):
        for where in "global", "heap", "hidden":
            with self.subTest(where):
                self.assertEqual(float(self.simulate("process_spin", where).stdout), 0)

    def test_each_yield_takes_the_same_time(self):
        self.assert_close(float(self.simulate("process_spin", "yields").stdout), 50_000 * 1e-6)

    def test_an_endless_spin_is_reported(self):
        run = self.simulate("process_spin", "never", ok=False)
        self.assertIn(marked("process_spin.c", "spin") + ": the rank spins", run.stderr)


class Faults(harness.Case):
    def fail_by(self, how, **options):
        run = self.simulate("process_faults", how, ok=False, **options)
        self.assertEqual(run.summary["outcome"], "failed")
        self.assertEqual(run.stdout, "last words\n")
        return run

    def test_a_crash_names_rank_line_and_signal(self):
        signals = {"null": "SEGV", "library": "SEGV", "pointer": "SEGV", "buffer": "SEGV",
                   "abort": "ABRT", "heap": "(ABRT|SEGV)"}
        for how, signal in signals.items():
            with self.subTest(how):
                line = marked("process_faults.c", how)
                self.assertRegex(self.fail_by(how).stderr, rf"rank 1 \(.*\), {line}: SIG{signal}")

    def test_stack_overflow(self):
        for how in "recursion", "frame":
            with self.subTest(how):
                run = self.fail_by(how, settings={"rank.stack_size": "8MiB"})
                self.assertRegex(run.stderr, r"rank 1 .*process_faults.c:\d+: stack overflow")
                self.assertIn("rank.stack_size", run.stderr)
        self.simulate("process_faults", "frame", settings={"rank.stack_size": "16MiB"})

    def test_stack_overflow_among_too_many_ranks_for_guards(self):
        self.assertRegex(self.fail_by("recursion", ranks=20000).stderr, "rank 1 .*stack overflow")

    def test_an_exit_from_within_libc_is_the_ranks(self):
        run = self.fail_by("errx")
        self.assertEqual(run.returncode, 3)
        self.assertIn("rank 1 exited with status 3", run.stderr)

    def test_out_of_memory(self):
        self.assertIn("memory.fold_threshold", self.fail_by("memory").stderr)
        killed = self.simulate("process_faults", "killed", ok=False)
        self.assertIn("memory.fold_threshold", killed.stderr)


if __name__ == "__main__":
    harness.main()
