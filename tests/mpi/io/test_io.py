"""MPI-IO as programs see it: data, errors, hints and the summary."""

import csv

import harness

STRATEGIES = ["romio", "lustre", "gpfs", "cray", "vulcan", "tam", "op_all", "independent"]


class Io(harness.Case):
    def clean(self):
        for path in [*self.folder.glob("*.dat"), *self.folder.glob("a")]:
            path.unlink()

    def cases(self, *arguments, ranks, settings):
        self.clean()
        options = ["--ranks-per-node", 3]
        self.simulate("io_cases", *arguments, ranks=ranks, options=options, settings=settings)

    def test_every_strategy_agrees_with_a_naive_model(self):
        for strategy in STRATEGIES:
            for ranks in (1, 17):
                with self.subTest(strategy=strategy, ranks=ranks):
                    self.cases(1000, 40, ranks=ranks, settings={"io.strategy": strategy})

    def test_every_file_system_agrees_with_a_naive_model(self):
        for kind in ("nfs", "lustre", "gpfs", "beegfs", "local"):
            with self.subTest(kind):
                self.cases(2000, 20, ranks=3 if kind == "local" else 5, settings={"fs.type": kind})

    def test_the_highest_rank_wins_where_collective_writes_overlap(self):
        for strategy in ("romio", "lustre", "vulcan"):
            with self.subTest(strategy):
                self.cases(3000, 30, "overlap", ranks=4, settings={"io.strategy": strategy})

    def test_semantics(self):
        for mode in ("errors", "full", "edges", "shared", "external", "overlap"):
            with self.subTest(mode):
                self.clean()
                self.simulate("io_semantics", mode, ranks=4)

    def test_a_short_read_is_tried_again_at_the_end_of_the_file(self):
        self.simulate("io_semantics", "edges", ranks=4, options=["--accesses", "calls.csv"])
        with open(self.folder / "calls.csv", newline="") as rows:
            reads = [(r["offset"], r["bytes"]) for r in csv.DictReader(rows) if r["op"] == "read"]
        # Four ranks ask for 8 ints each of a file of 24 bytes.
        self.assertEqual(reads, [("0", "128"), ("24", "104")])

    def test_discard_takes_the_same_time_and_leaves_no_file(self):
        dropped = self.simulate("io_semantics", "overlap", ranks=4, settings={"io.data": "discard"})
        self.assertFalse((self.folder / "a").exists())
        self.assertEqual(dropped.stderr.count("that io.data=discard has dropped"), 1)
        stored = self.simulate("io_semantics", "overlap", ranks=4)
        self.assertEqual(dropped.summary["predicted_seconds"], stored.summary["predicted_seconds"])
        (file,) = stored.summary["io"]["files"]
        self.assertEqual(file["bytes_written"], (self.folder / "a").stat().st_size)
        self.assertEqual((file["two_phase_calls"], file["read_modify_writes"]), (3, 0))

    def test_sorting_costs_what_its_setting_says(self):
        def exchange(sort_time):
            self.clean()
            run = self.simulate("io_semantics", "overlap", ranks=4,
                                settings={"io.sort_time": sort_time})
            return run.summary["io"]["rank_seconds"]["exchange"]

        # Two writes of 4 x 4,096 pieces pass two levels, and all four ranks wait for them.
        self.assert_close(exchange("2us") - exchange("1us"), 2 * 4 * 4096 * 2 * 4 * 1e-6, 0.02)

    def test_hints_win_in_order(self):
        self.write("hints", "\ufeff# a note\r\ncb_buffer_size 1\r\nind_rd_buffer_size 2\r\n"
                   "ind_wr_buffer_size\t3 \r\nind_wr_buffer_size 4\r\n")
        run = self.simulate("io_semantics", "hints", options=["--hint", "cb_buffer_size=4MiB"],
                            env={"ROMIO_HINTS": "hints"})
        shown = dict(line.split("=") for line in run.stdout.splitlines())
        keys = ("cb_buffer_size", "ind_rd_buffer_size", "ind_wr_buffer_size", "cb_nodes")
        self.assertEqual([shown[key] for key in keys], ["4194304", "2000", "3", "1"])
        ignored = {hint["key"] for hint in run.summary["io"]["ignored_hints"]}
        self.assertLessEqual({"colour", "cb_buffer_size"}, ignored)

    def test_no_independent_access_wins_over_a_disable_beside_it_but_not_a_later_one(self):
        self.write("hints", "romio_cb_read disable\nromio_no_indep_rw true\n")
        env = {"ROMIO_HINTS": "hints"}
        shown = self.simulate("io_semantics", "hints", env=env).stdout
        self.assertIn("romio_cb_read=enable", shown)
        options = ["--hint", "romio_cb_write=disable"]
        shown = self.simulate("io_semantics", "hints", env=env, options=options).stdout
        self.assertIn("romio_cb_write=disable", shown)
        self.assertIn("romio_no_indep_rw=false", shown)

    def test_more_open_files_than_descriptors(self):
        words = [harness.command("farside"), "run", "-n", 300, harness.program("io_semantics")]
        self.execute("sh", "-c", 'ulimit -n 64; exec "$@"', "sh", *words, "own")
        self.assertEqual(len(list(self.folder.glob("own-*"))), 300)

    def test_bad_hints_are_refused(self):
        run = self.simulate("io_semantics", "hints", options=["--hint", "cb_nodes=few"], ok=False)
        self.assertIn("--hint cb_nodes=few: it must be a whole number", run.stderr)
        run = self.simulate("io_semantics", "hints", env={"ROMIO_HINTS": "missing"}, ok=False)
        self.assertIn("ROMIO_HINTS", run.stderr)


if __name__ == "__main__":
    harness.main()
