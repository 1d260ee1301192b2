"""How a run ends, and what the user is told."""

import harness


def line_of(mark):
    lines = (harness.SOURCE / "tests/sim/sim_endings.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if mark in line)


class Endings(harness.Case):
    def fail_with(self, mode, outcome, status, *told, **how):
        result = self.simulate("sim_endings", mode, ranks=4, ok=False, **how)
        self.assertEqual((result.summary["outcome"], result.returncode), (outcome, status))
        for words in told:
            self.assertIn(words, result.stderr)
        return result

    def test_deadlock_groups_ranks_and_shows_the_cycle(self):
        place = f"ranks 0-3: in MPI_Recv at sim_endings.c:{line_of('RING')}"
        self.fail_with("ring", "deadlock", 1, place, "tag 7", "rank 0 -> 1 -> 2 -> 3 -> 0")

    def test_deadlock_names_who_is_missing(self):
        told = "ranks 0-1, 3: in MPI_Barrier", "waiting for rank 2", "rank 2: ended"
        self.fail_with("skip", "deadlock", 1, *told)

    def test_endless_polling_is_a_deadlock(self):
        self.fail_with("poll", "deadlock", 1, "MPI_Iprobe", settings={"mpi.poll_limit": 10000})

    def test_abort_gives_its_code_and_keeps_output(self):
        result = self.fail_with("abort", "failed", 5, "rank 1", "MPI_Abort")
        self.assertIn("said before", result.stdout)

    def test_early_exit(self):
        self.fail_with("exit", "failed", 3, "rank 1 exited with status 3")

    def test_missing_finalize(self):
        self.fail_with("unfinished", "failed", 1, "without calling MPI_Finalize")

    def test_unmodelled_call_fails_by_name(self):
        self.fail_with("port", "failed", 1, "MPI_Open_port is not modelled")

    def test_interrupt_says_where_ranks_are(self):
        self.fail_with("interrupt", "interrupted", 130, "in MPI_Barrier")

    def test_time_split(self):
        result = self.simulate("sim_endings", "late", ranks=3)
        split = result.summary["time_split_seconds"]
        self.assert_close(split["compute"], (4 + 1 + 1) / 3)
        self.assert_close(split["waiting"], (0 + 3 + 3) / 3, 1e-4)
        self.assert_close(sum(split.values()), result.summary["predicted_seconds"])
        self.assertIn("predicted 4 s for 3 ranks", result.stderr)

    def test_bad_input_is_refused_before_the_run(self):
        cases = [
            (["--accesses", "no/such/folder.csv"], "cannot write no/such/folder.csv"),
            (["--set", "network.modle=flow"], 'did you mean "network.model"?'),
            (["--set", "network.model"], "KEY=VALUE"),
            (["-n", "20000000"], "limit of 16777216"),
            (["--platform", "missing.xml"], "missing.xml"),
            (["--hostfile", "missing.txt"], "missing.txt"),
        ]
        for options, told in cases:
            result = self.simulate("sim_endings", "abort", options=options, ok=False)
            self.assertIn(told, result.stderr)
            self.assertEqual((result.stdout, list(self.folder.iterdir())), ("", []))


harness.main()
