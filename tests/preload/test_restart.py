"""A program that opens MPI late is started again. It must leave what real MPICH's ranks would."""

import random
import shutil
import sys

import harness

EARLY = harness.program("process_early")
RUN = [harness.command("farside"), "run", "--set", "compute.mode=off"]


def tree_of(folder):
    return {path.relative_to(folder): (path.stat().st_mode, path.is_file() and path.read_text())
            for path in folder.rglob("*")}


class Restart(harness.Case):
    def early(self, *steps, ranks=3, options=(), **how):
        return self.execute(*RUN, "-n", ranks, *options, EARLY, *steps, timeout=60, **how)

    def test_each_rank_appends_once(self):
        for old in None, "old\n":
            log = self.write("log", old) if old else self.folder / "log"
            self.assertNotIn("warning", self.early("append", "echo child >>log").stderr)
            self.assertEqual(sorted(log.read_text().split()),
                             ["child"] * 3 + ["line"] * 3 + (old or "").split())

    def test_an_interpreter_that_opens_the_library_itself(self):
        code = ("import ctypes; print(input(), file=open('log', 'a'), flush=True); "
                "mpi = ctypes.CDLL('libmpich.so.12'); mpi.MPI_Init(None, None); mpi.MPI_Finalize()")
        self.execute(*RUN, sys.executable, "-B", "-c", code, stdin="word\n")
        self.assertEqual((self.folder / "log").read_text(), "word\n")

    def test_in_a_view(self):
        self.write("log", "old\n")
        run = self.execute(*RUN, "-n", 2, "--set", "io.data=discard", "sh", "-c",
                           f"{EARLY} append 'mkdir -p d; echo >>d/f' >/dev/null; cat log d/f")
        self.assertEqual(run.stdout, "old\nline\nline\n\n\n")

    def test_each_rank_prints_once(self):
        for ranks in 1, 3:
            run = self.early("print", "print", ranks=ranks)
            self.assertEqual(run.stdout.splitlines().count("early"), 2 * ranks)
            self.assertEqual(run.stderr.splitlines().count("early too"), 2 * ranks)

    def test_what_it_read_from_a_pipe_is_there_again(self):
        run = self.early("input", stdin="first\n" + "x" * 200000)
        self.assertIn("read 200000 after first\n", run.stdout)
        self.early("read word; echo $word >heard", ranks=1, stdin="hello\n")
        self.assertEqual((self.folder / "heard").read_text(), "hello\n")

    def test_too_much_input_is_refused(self):
        run = self.early("cat >/dev/null", stdin="x" * (2**24 + 1), ok=False)
        self.assertIn("too much to keep", run.stderr)

    def test_random_changes_are_made_once(self):
        forms = ["echo {n} >{a}", "echo {n} >>{a}", "rm {a}", "mv -T {f} {g}", "mkdir {a}",
                 "rmdir {a}", "cat {f} >>d/all", "truncate -s 1 {a}", "echo {n} 1<>{a}",
                 "set -C; echo {n} >{a}; set +C", "echo $(($(cat count) + 1)) >new; mv new count"]
        top = self.folder
        for seed in range(6):
            dice = random.Random(seed)
            names = ["a", "b", "c", "e", "d/a", "d/b", "e/a"]
            steps = [dice.choice(forms).format(n=n, a=dice.choice(names),
                                               f=f"f{dice.randrange(3)}", g=f"f{dice.randrange(3)}")
                     for n in range(14)]
            command = "exec 2>&-; " + "; ".join(steps) + "; true"
            self.folder = top / f"real{seed}"
            (self.folder / "d").mkdir(parents=True)
            (self.folder / "e").mkdir()
            for name in "a", "d/a", "count", "f0", "f1":
                self.write(name, "41\n").chmod(0o640)
            simulated = shutil.copytree(self.folder, top / f"simulated{seed}")
            self.execute("sh", "-c", command)
            expected, self.folder = tree_of(self.folder), simulated
            self.assertNotIn("warning", self.early(command, ranks=1).stderr, command)
            self.assertEqual(tree_of(simulated), expected, command)

    def test_a_file_with_another_name_is_not_written_over(self):
        self.write("a", "first")
        self.write("b", "second")
        self.early("cat a >>seen; rm a; ln b a", ranks=1)
        self.assertEqual([(self.folder / name).read_text() for name in ("a", "b", "seen")],
                         ["second", "second", "first"])

    def test_what_another_process_wrote_meanwhile_stays(self):
        self.execute("mkfifo", "ask", "answer")
        wait = "test -e asked || { echo >ask; cat answer; }"
        other = "(cat ask; echo other >>log; : >asked; echo >answer)"
        run = self.execute(*RUN, "sh", "-c", f"{other} & {EARLY} append '{wait}'; wait", timeout=60)
        self.assertIn("cannot be taken back", run.stderr)
        self.assertEqual((self.folder / "log").read_text(), "line\nother\nline\n")

    def test_a_new_file_that_another_process_has_open_stays(self):
        self.execute("mkfifo", "ask", "answer", "last")
        wait = "test -e asked || { echo >ask; cat answer; }"
        self.execute(*RUN, "sh", "-c", "(cat ask; exec >>log; : >asked; echo >answer; cat last) & "
                     f"{EARLY} append '{wait}'; echo other >last; wait", timeout=60)
        self.assertIn("other", (self.folder / "log").read_text())

    def test_unwatched_it_says_so(self):
        run = self.early("append", options=["--set", "rank.time_children=off"])
        self.assertIn("one extra time", run.stderr)


harness.main()
