"""What --check finds, and what it leaves alone."""

import json
import sys

import harness

sys.path.append(str(harness.SOURCE / "tests" / "mpi" / "rma"))
import scripted  # noqa: E402
from scripted import WINDOW  # noqa: E402


class Case(scripted.Case):
    def check(self, kinds, *scripts, **how):
        with self.subTest(scripts):
            result = self.play(*scripts, **{"ranks": 3, **how}, options=["--check"], ok=not kinds)
            self.assertEqual([e["kind"] for e in result.summary["check"]["errors"]], kinds)
            return result.stderr
        return ""


class Races(Case):
    def test_message_names_both_lines_and_the_bytes_once(self):
        text = self.check(["race"], "*: fence", "0: put(2,64,0)",
                          "1: sleep(1) get(2,8,60) get(2,8,16,8)", "*: fence")
        self.assertRegex(text, (
            r"race on bytes \[60, 64\) of rank 2's window, created at rma_script.c:\d+\n"
            r"  rank 0 \(node-0\), rma_script.c:\d+: MPI_Put writes them\n"
            r"  rank 1 \(node-1\), rma_script.c:\d+: MPI_Get reads them\n"))

    def test_table_of_conflicts(self):
        together = [{"get"}, {"sum"}, {"peek"}, {"get", "peek"}, {"sum", "peek"}]
        for first in "get", "put", "sum", "peek":
            for second in "get", "put", "sum", "peek", "max", "fsum":
                fine = {first, second} in together or (first, second) == ("peek", "max")
                self.check([] if fine else ["race"], "*: lock_all", f"0: {first}(2,8)",
                           f"1: {second}(2,8)", "*: unlock_all")

    def test_any_one_of_a_crowd_is_found(self):
        many = {"ranks": 20, "per_node": 4}
        for late in 1, 12, 19:
            done = [f"{rank}: flush(0)" for rank in range(1, 20) if rank != late]
            for kind in "get", "sum":
                crowd = [f"{rank}: {kind}(0,8)" for rank in range(1, 20)]
                text = self.check(["race"], "*: lock_all", *crowd, *done, "*: barrier",
                                  "0: put(0,8)", "*: unlock_all", **many)
                self.assertIn(f"  rank {late} (", text)
        self.check([], "*: lock_all get(0,8) flush(0) barrier sum(0,8) flush(0) barrier get(0,8)",
                   "*: unlock_all", **many)
        self.check(["race"], "*: lock_all sum(0,8)", "19: get(0,8,0,8)", "*: unlock_all", **many)

    def test_verdict_does_not_depend_on_timing(self):
        for early, late in ("0", "1"), ("1", "0"):
            self.check(["race"], f"{late}: sleep(1000)", "0: lock(2) put(2,8) unlock(2)",
                       "1: lock(2) get(2,8) unlock(2)", f"{early}: sleep(1)")

    def test_one_origin(self):
        self.check(["race"], "0: lock(1) put(1,8) flush_local(1) get(1,8,0,8) unlock(1)")
        self.check([], "0: lock(1) put(1,8) flush(1) get(1,8) flush_local(1) put(1,8) unlock(1)")
        self.check([], "0: lock(1) rget(1,8) wait_request put(1,8) unlock(1)")
        self.check(["race"], "0: lock_all put(1,8) flush(2) put(1,8) unlock_all")
        self.check([], "0: lock(1) sum(1,8) max(1,8) unlock(1)")
        self.check(["race"], "0: lock(1) sum(1,8) max(1,8) unlock(1)",
                   window="allocate,accumulate_ordering=none")

    def test_origin_buffers(self):
        self.check(["race"], "0: lock_all get(1,8) get(2,8) unlock_all")
        self.check(["race"], "0: lock_all put(1,8) put(2,8) flush(2) get(2,8) unlock_all")
        self.check(["race"], "*: use_window fence", "0: put(1,8)", "2: put(0,8)", "*: fence")

    def test_interleaved_types(self):
        for offset, kinds in (8, []), (784, ["race"]):
            self.check(kinds, "*: fence", "0: scatter(2,400)", f"1: scatter(2,400,{offset})",
                       "*: fence")

    def test_an_exclusive_lock_excludes_a_lazy_one(self):
        for delay in 0, 20, 200:
            self.check([], "0: sleep(10) xlock(2) put(2,8) sleep(50) put(2,8,8) unlock(2)",
                       f"1: sleep({delay}) lock_all get(2,16) unlock_all")

    def test_a_flag_orders_what_was_flushed_before_it(self):
        for wait in "spin_peek(1)", "spin_sync":
            for flush, kinds in ("flush(2)", []), ("", ["race"]):
                self.check(kinds, "*: lock_all", f"0: put(2,8) {flush} raise(1) flush_all",
                           f"1: {wait} get(2,8)", "*: unlock_all")

    def test_complete_alone_does_not_finish_a_put(self):
        get = "lock(1) get(1,8) unlock(1)"
        self.check(["race"], "0: start(1) put(1,8) complete send(2)", "1: post(0) wait",
                   f"2: recv(0) {get}")
        self.check([], "0: start(1) put(1,8) complete", "1: post(0) wait send(2)",
                   f"2: recv(1) {get}")

    def test_nothing_is_checked_unless_asked(self):
        self.assertNotIn("check", self.play("*: fence put(0,8) fence").summary)


class Others(Case):
    def test_a_changed_buffer(self):
        for operation in "put(1,8)", "sum(1,50000)", "get(1,8)":
            for pause in "", "sleep(100)":
                self.check(["buffer_changed"], f"0: lock(1) {operation} {pause} fill(1) unlock(1)")
        self.check([], "0: lock(1) put(1,8) flush_local(1) fill(1) unlock(1)")
        self.check([], "0: lock(1) rput(1,8) wait_request fill(1) unlock(1)")
        self.check([], "0: lock(1) gather(1,16) fill(1,8) unlock(1)")

    def test_a_transfer_over_two_regions_is_found_with_the_cache_on_too(self):
        regions = f"*: attach({WINDOW},300) attach({WINDOW + 300},300) barrier"
        for cache in "off", "on":
            self.check(["spans_regions"], regions, f"0: lock(1) get(1,8,{WINDOW + 296}) unlock(1)",
                       window="dynamic", cache=cache)

    def test_reading_ahead_past_a_region_is_no_error(self):
        gets = " ".join(f"get(1,8,{WINDOW + at},{at})" for at in (0, 64, 128, 192, 288))
        result = self.play(f"*: attach({WINDOW},300) attach({WINDOW + 300},300) barrier",
                           f"0: lock(1) {gets} unlock(1)", window="dynamic", cache="on",
                           options=["--check"])
        self.assertEqual(result.summary["rma"]["cache"]["read_aheads"], 1)
        self.assertEqual(result.summary["check"]["errors"], [])

    def test_leaks(self):
        self.assertIn("a window made here", self.check(["leak"], "*: leak"))
        self.assertIn("MPI_Free_mem", self.check(["leak"], "*: alloc(8)"))
        self.assertIn("a request made here", self.check(["leak"], "0: lock(1) rput(1,8) unlock(1)"))
        self.check([], "*: alloc(8) dealloc")


class LoadsAndStores(harness.Case):
    def test_each_marked_line_is_found(self):
        source = harness.SOURCE / "tests" / "check" / "loads_and_stores.c"
        expected, operation = [], 0
        for number, line in enumerate(source.read_text().splitlines(), 1):
            operation = number if "MPI_Put" in line or "MPI_Get" in line else operation
            if "/* race */" in line:
                expected.append([f"{source.name}:{n}" for n in (operation, number)])
        self.execute(harness.command("smpicc"), "--check", "-O1", "-o", "program", source)
        run = ["run", "-n", 2, "--summary", "summary.json"]
        self.farside(*run, "./program")
        self.farside(*run, "--check", "./program", "mended")
        self.farside(*run, "--check", "./program", ok=False)
        errors = json.loads((self.folder / "summary.json").read_text())["check"]["errors"]
        self.assertCountEqual([sorted(error["lines"]) for error in errors], expected)


if __name__ == "__main__":
    harness.main()
