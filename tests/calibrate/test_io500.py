"""IO500's results give the same rows in each of the forms in which a centre may have kept them."""

import harness
from comparison import CREATE, METADATA, REMOVE, STORAGE, STREAMED, Benchmark, ior, mdtest

SETTINGS = {**STORAGE, **METADATA, "fs.create_time": 1e-3}
# Two ranks on two nodes. Each wrote 64 MiB, and removed 4 files.
SUMMARY = """IO500 version io500-isc24 (standard)
[RESULT]       ior-easy-write        0.125000 GiB/s : time 1.000 seconds [INVALID]
[      ]            timestamp        0.000000 kIOPS : time 0.004 seconds
[RESULT]                 find       50.000000 kIOPS : time 2.000 seconds
[RESULT]   mdtest-easy-delete        0.004000 kIOPS : time 2.000 seconds
[SCORE ] Bandwidth 0.125000 GiB/s : IOPS 0.447214 kiops : TOTAL 0.236435
"""
DETAILS = """[run]
procs           = 2
config-hash     = 0000ABCD

[ior-easy-write]
exe             = ./ior -g -k -e -C -Q 1 -t 1m -b 1t -F -w -D 1 -O stoneWallingWearOut=1 -a POSIX
score           = 0.125000
t_delta         = 1.0000

[find]
score           = 50.000000

[mdtest-easy-delete]
exe             = ./mdtest -n 1000000 -u -L -F -P -N 1 -x ./status -r -a POSIX
score           = 0.004000
t_delta         = 2.0000
"""


class Io500(Benchmark):
    options = "--ranks", 2, "--ranks-per-node", 1

    def check(self, text, *expected):
        self.assert_predicted(text, expected, SETTINGS)

    def use_folder(self, name):
        (self.folder / "results").mkdir()
        self.path = f"results/{name}"

    def test_the_summary_and_the_details_agree(self):
        for text in SUMMARY, DETAILS:
            self.check(text, STREAMED, 4 * REMOVE)
            self.assertEqual(self.cells("measured_seconds"), ["1", "2"])
            self.assertEqual([name.split(":")[0] for name in self.cells("name")],
                             ["ior-easy-write", "mdtest-easy-delete"])

    def test_what_is_left_out_or_assumed_is_said(self):
        warnings = self.compare(SUMMARY.replace("0.125000", "0.000000", 1)).stderr
        for words in "find is left out", "ior-easy-write is left out", "no config.ini":
            self.assertIn(words, warnings)

    def test_the_configuration_beside_a_summary_gives_the_commands(self):
        self.use_folder("result_summary.txt")
        self.write("results/config.ini", "[global]\napi = POSIX\n[ior-easy]\nAPI =\n"
                   "transferSize = 4m\nfilePerProc = FALSE\n[mdtest-easy-delete]\nAPI = DFS\n")
        self.assertRegex(self.compare(SUMMARY).stderr, "mdtest-easy-delete is left out: .*-a")
        name, = self.cells("name")
        self.assertRegex(name, r"\(shared.* 16 x 4 MiB by 2")

    def test_a_phase_is_read_once_and_from_its_own_file_if_that_is_there(self):
        self.use_folder("result.txt")
        self.write("results/result_summary.txt", SUMMARY)
        self.write("results/ior-easy-write.txt", ior("-e -w", "write", rates={"write": 32},
                                                     sizes="16384 1024.00"))
        self.write("results/mdtest-easy-delete.txt", mdtest("-F -u -r", files=6))
        self.options = "results", "results/result_summary.txt", "results/ior-easy-write.txt"
        self.assert_predicted(DETAILS, [STREAMED / 4 + 0.01, 6 * REMOVE], SETTINGS)

    def test_a_setting_may_hold_for_some_phases_only(self):
        self.options += "--phase-set", "ior-easy:fs.stripe_count=2"
        self.check(SUMMARY, STREAMED / 2 + 0.01, 4 * REMOVE)
        self.assertIn('id="fs.stripe_count" value="1"', (self.folder / "out.xml").read_text())
        self.options += "--phase-set", "ior-hard:fs.stripe_count=2"
        self.assertIn("holds for no row", self.compare(SUMMARY, ok=False).stderr)

    def test_the_hard_phases_share_a_file_and_a_folder(self):
        text = ("[RESULT] ior-hard-write 0.000350 GiB/s : time 1.000 seconds\n"
                "[RESULT] mdtest-hard-write 0.008000 kIOPS : time 1.000 seconds\n")
        self.assertIn("--phase-set ior-hard:", self.compare(text).stderr)
        records, files = self.cells("name")
        self.assertRegex(records, r"\(shared\+posix\+sync.* 45.91 KiB by 2")
        self.assertRegex(files, r"\(shared\+sync.* 4 x 3.81 KiB by 2")

    def test_other_benchmarks_are_read_whatever_is_around_them_or_their_file_is_called(self):
        other = mdtest("-F -u -C")
        self.assertEqual(len(self.column("name", SUMMARY + other)), 3)
        self.path = "mdtest-easy-mine.txt"
        self.assert_predicted(other, [4 * CREATE], METADATA)

    def test_questions_and_refusals(self):
        self.options = ()
        placed = "# Ranks: 2\n# Ranks per node: 1\n"
        self.assert_refused([
            (SUMMARY, "how many ranks ran this?"),
            (DETAILS, "how many of these 2 ranks shared a node?"),
            (placed + DETAILS + DETAILS, "comes twice"),
            (placed + SUMMARY.replace("0.125000", "0,125000"), "not as IO500 prints it"),
            (placed + SUMMARY[:SUMMARY.index("GiB/s")], "cut short"),
            ("[RESULT] BW phase 1 ior_easy_write 1.0 GB/s : time 300.00 seconds", "before 2020")])
        self.assertIn("the limit", self.compare(SUMMARY + "\n" * (4 << 20), ok=False).stderr)


harness.main()
