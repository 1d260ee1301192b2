"""Which driver a file gets, and the calls that it makes, against hand arithmetic."""

import csv
import json

import harness

MIB = 1 << 20
OPEN = "* MPI_File_open filename=out/data.nc amode=MPI_MODE_CREATE|MPI_MODE_RDWR"


def blocks(ranks, size, call="MPI_File_write_at_all", step=None):
    """Each rank has one block, `step` after that of the rank before."""
    return [f"{rank} {call} offset={rank * (step or size)} count={size}" for rank in range(ranks)]


class Driver(harness.Case):
    settings: dict = {}

    def replay(self, records, *hints, ranks=8, per_node=2, settings=None, **how):
        lines = ["farside-trace 1", f"ranks {ranks}", OPEN, *records, "* MPI_File_close", ""]
        self.write("t.txt", "\n".join(lines))
        run = self.farside("replay", "t.txt", "--summary", "s.json", "--accesses", "a.csv",
                           "--ranks-per-node", per_node, *(f"--hint={hint}" for hint in hints),
                           *harness.set_options({**self.settings, **(settings or {})}), **how)
        if run.returncode == 0:
            run.summary = json.loads((self.folder / "s.json").read_text())
        return run

    def calls(self, op="write"):
        """The offset, length and rank of each, in the order of the file."""
        with open(self.folder / "a.csv", newline="") as rows:
            return sorted((int(row["offset"]), int(row["bytes"]), int(row["rank"]))
                          for row in csv.DictReader(rows) if row["op"] == op)

    def callers(self, op="write"):
        return [rank for _, _, rank in self.calls(op)]

    def ignored(self, run):
        return {hint["key"] for hint in run.summary["io"]["ignored_hints"]}


class Choice(Driver):
    def strategy(self, library, kind, more=None):
        run = self.replay([], settings={"mpi.library": library, "fs.type": kind, **(more or {})})
        return run.summary["io"]["files"][0]["strategy"]

    def test_the_library_picks_the_default(self):
        for library, expected in (("mpich", ["lustre", "gpfs", "romio"]),
                                  ("cray", ["cray", "gpfs", "romio"]),
                                  ("openmpi", ["vulcan"] * 3)):
            self.assertEqual([self.strategy(library, kind) for kind in ("lustre", "gpfs", "nfs")],
                             expected)

    def test_a_chosen_strategy_wins(self):
        self.assertEqual(self.strategy("cray", "lustre", {"io.strategy": "romio"}), "romio")


class Cray(Driver):
    settings = {"mpi.library": "cray", "fs.type": "lustre", "fs.stripe_size": "1MiB",
                "fs.stripe_count": 2}

    def writers(self, *hints, **how):
        self.replay(blocks(8, MIB), *hints, **how)
        return self.callers()

    def test_stripes_are_dealt_to_evenly_spaced_nodes(self):
        self.replay(blocks(8, 3 * MIB // 4) + blocks(8, 3 * MIB // 4, "MPI_File_read_at_all"))
        expected = [(i * MIB, MIB, 4 * (i % 2)) for i in range(6)]
        self.assertEqual(self.calls(), expected)
        self.assertEqual(self.calls("read"), expected)

    def test_nodes_take_turns_when_stripes_outnumber_them(self):
        self.assertEqual(self.writers("striping_factor=6"), [0, 2, 4, 6, 1, 3, 0, 2])
        self.assertEqual(self.writers("striping_factor=16"), [0, 2, 4, 6, 1, 3, 5, 7])

    def test_the_multiplier_yields_to_cb_nodes_and_the_list(self):
        self.assertEqual(self.writers("cray_cb_nodes_multiplier=2"), [0, 2, 4, 6] * 2)
        self.assertEqual(self.writers("cray_cb_nodes_multiplier=2", "cb_nodes=1"), [0] * 8)
        self.assertEqual(self.writers("cray_cb_nodes_multiplier=4", "cb_config_list=*:1"),
                         [0, 2, 4, 6] * 2)

    def test_holes_are_sieved_only_on_request(self):
        self.replay(blocks(8, 100, step=1000))
        self.assertEqual((self.calls(), self.calls("read")),
                         ([(1000 * i, 100, 0) for i in range(8)], []))
        self.replay(blocks(8, 100, step=1000), "romio_ds_write=enable")
        self.assertEqual((self.calls(), self.calls("read")), ([(0, 7100, 0)],) * 2)

    def count_writers(self, text, *hints):
        return len(set(self.writers(*hints, env={"MPICH_MPIIO_HINTS": text})))

    def test_the_variable_holds_for_the_names_that_match(self):
        for text, expected in (("", 2), ("*:cb_nodes=3", 3), ("*.h5:cb_nodes=3", 2),
                               ("*.h5:cb_nodes=3,out/dat?.[mn]c:cb_nodes=5,*:cb_nodes=6", 5),
                               ("*:striping_factor=3,*:cray_cb_nodes_multiplier=2", 6),
                               (" * : striping_factor = 3 : cray_cb_nodes_multiplier=2:,\r\n", 6),
                               ("*:cb_config_list=#*:1#:cb_nodes=8", 4),
                               ("*:cb_config_list=*:1:cb_nodes=8", 4)):
            with self.subTest(text):
                self.assertEqual(self.count_writers(text), expected)
        self.assertEqual(self.count_writers("*:cb_nodes=3", "cb_nodes=1"), 1)

    def test_bad_text_in_the_variable_is_quoted(self):
        for text, told in (("cb_nodes=4", 'names and a colon at "cb_nodes=4"'),
                           ("*:cb_nodes", 'KEY=VALUE at "cb_nodes"'),
                           ("*:cb_nodes=4,striping_factor=2", 'colon at "striping_factor=2"'),
                           ("*:cb_nodes=4 striping_factor=2", 'KEY=VALUE at "cb_nodes=4 strip'),
                           ("\u201c*:cb_nodes=4\u201d", "no quotation mark")):
            run = self.replay([], env={"MPICH_MPIIO_HINTS": text}, ok=False)
            self.assertIn(told, run.stderr)

    def test_the_variable_wins_over_the_program_and_a_trace_keeps_it(self):
        env = {"MPICH_MPIIO_HINTS": "*:ind_rd_buffer_size=7:striping_factor=2:colour=red"}
        live = self.simulate("io_semantics", "hints", env=env, options=["--trace", "t.trace"],
                             settings={**self.settings, "fs.stripe_count": 1})
        self.assertIn("ind_rd_buffer_size=7\n", live.stdout)
        self.farside("replay", "t.trace", "--summary", "s.json")
        replayed = json.loads((self.folder / "s.json").read_text())
        self.assertEqual(replayed["io"], live.summary["io"])
        self.assertEqual(replayed["io"]["files"][0]["stripe_count"], 2)


if __name__ == "__main__":
    harness.main()
