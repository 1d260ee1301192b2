"""Slips on the command line cost no file, and never pass in silence."""

import harness

TREE = harness.SOURCE / "examples" / "fat-tree-1024.xml"
TRACE = "farside-trace 1\nranks 2\nset compute.mode=off\n* MPI_Barrier\n"
WRITING = ("* MPI_File_open filename=a amode=MPI_MODE_CREATE|MPI_MODE_WRONLY\n"
           "* MPI_File_write_all count=1MiB\n* MPI_File_close\n")


class Slips(harness.Case):
    def setUp(self):
        super().setUp()
        self.write("t", TRACE)
        self.write("io", TRACE + WRITING)

    def told(self, line, **how):
        return self.farside(*line.split(), **how).stderr

    def test_no_output_replaces_an_input(self):
        inputs = {"t": TRACE, "c.xml": TREE.read_text(), "hosts": "node-0\nnode-1\n"}
        for name, text in inputs.items():
            self.write(name, text)
        (self.folder / "link").symlink_to("t")
        for line in ("replay t --summary t", "replay t --trace ./t", "replay t --report link",
                     "replay t --platform c.xml --accesses c.xml",
                     "replay t --hostfile hosts --summary hosts",
                     "replay t --nodes hosts --summary hosts",
                     "convert t --to paje -o t", "report t -o t", "report io t -o t",
                     "record -o hosts -- cat hosts",
                     "sweep --vary fs.targets=1,2 -o t -- replay t",
                     "sweep --vary fs.targets=1,2 -o a.csv --report t -- replay t",
                     "tune -o c.xml -- replay t --platform c.xml",
                     "platform show c.xml --svg c.xml"):
            with self.subTest(line):
                self.assertIn("it is also an input", self.told(line, ok=False))
                for name, text in inputs.items():
                    self.assertEqual((self.folder / name).read_text(), text)

    def test_outputs_share_only_a_device(self):
        self.assertIn("another output", self.told("replay t --summary a --trace ./a", ok=False))
        self.told("replay t --summary /dev/null --accesses /dev/null")

    def test_a_named_trace_that_is_not_asked_for(self):
        run = self.execute(harness.command("smpirun"), "-trace-file", "a", "-replay", "t")
        self.assertIn("none is written without -trace", run.stderr)

    def test_a_count_of_ranks_is_never_zero(self):
        for option in ("-n 0", "--ranks=0", "--ranks-per-node 0", "-n 1.5"):
            self.assertIn("must be 1 or more", self.told(f"replay t {option}", ok=False))

    def test_a_hint_without_a_file(self):
        self.assertIn("--hint has no effect", self.told("replay t --hint cb_nodes=1"))
        self.assertNotIn("no effect", self.told("replay io --hint cb_nodes=1"))

    def test_computing_that_was_never_measured(self):
        self.assertIn("no measured computing", self.told("replay t --set compute.mode=measured"))

    def test_a_sweep_passes_on_its_runs_warnings(self):
        told = self.told("sweep --vary hint.cb_nods=1,2 -o a.csv -- replay io")
        self.assertEqual(told.count("warning: --hint cb_nods is not modelled; did you mean"), 1)
        told = self.told("sweep --vary hint.cb_nodes=1,2 -o a.csv -- replay io")
        self.assertIn("warning in 1 of 2 runs: ignored hint cb_nodes=2", told)

    def test_tune_cannot_search_a_forced_hint(self):
        told = self.told("tune -o h -- replay io --hint cb_nodes=1", ok=False)
        self.assertIn("--hint cb_nodes wins over", told)
        self.write("io", TRACE.replace("set", "hint cb_buffer_size=4096\nset") + WRITING)
        self.assertIn("--hint cb_buffer_size wins", self.told("tune -o h -- replay io", ok=False))


harness.main()
