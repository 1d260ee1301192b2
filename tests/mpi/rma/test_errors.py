"""The errors that are always checked."""

import harness
import scripted
from scripted import NOCHECK, NOPRECEDE, NOSUCCEED, WINDOW

TYPE, RANK, OP, TRUNCATE = 3, 6, 9, 14
LOCKTYPE, SYNC, DISP, ASSERT, RANGE, ATTACH, FLAVOR = 47, 50, 52, 53, 55, 56, 58


class Classes(scripted.Case):
    def assert_errors(self, *cases, before="", after="", **how):
        """Each case is steps of rank 0, and the classes that they return."""
        steps = " ".join(case[0] for case in cases)
        result = self.play(f"*: returns {before}", f"0: {steps}", f"*: {after}", **how)
        self.assertEqual(self.printed(result, "error"), [c for case in cases for c in case[1:]])

    def test_range_of_every_operation(self):
        names = "put get rput rget sum raise fetch peek swap".split()
        cases = [(f"{name}(1,8,{WINDOW - 8}) flush(1) {name}(1,8,{WINDOW - 7})", RANGE)
                 for name in names]
        for window in "create", "dynamic":
            self.assert_errors(*cases, before="lock_all", after="unlock_all", window=window)

    def test_range_follows_true_bounds_and_never_wraps(self):
        self.assert_errors(
            (f"scatter(1,16,{WINDOW - 24})",),  # two longs with a gap: 24 bytes
            (f"scatter(1,16,{WINDOW - 23})", RANGE),
            (f"put(1,0,{2 * WINDOW})",),
            ("put(1,8,-8)", DISP),
            (f"put(1,8,{2**63 - 4})", RANGE),
            before="lock_all", after="unlock_all")

    def test_a_refused_put_touches_nothing(self):
        result = self.play(f"*: returns fill(1) fence put(1,8,{WINDOW - 4}) fence",
                           f"1: show({WINDOW - 1}) show({WINDOW})", window="create")
        self.assertEqual(self.printed(result, "byte"), [0, 0])

    def test_a_dynamic_window_needs_every_byte_attached(self):
        self.assert_errors(
            (f"put(1,16,{WINDOW - 8})",),  # two regions that touch
            (f"put(1,24,{WINDOW})", RANGE),
            (f"scatter(1,16,{WINDOW})",),  # the gap in the type is the gap between regions
            (f"put(1,8,{-2**62})", RANGE),
            (f"attach({WINDOW - 1},1)", ATTACH),
            ("detach(8)", ATTACH),
            before=f"attach({WINDOW},8) attach({WINDOW + 16},8) barrier lock_all",
            after="unlock_all", window="dynamic")

    def test_memory_detached_under_an_operation_is_not_touched(self):
        result = self.play("0: returns fill(1) lock_all(1024) put(1,100000) unlock_all",
                           "1: sleep(50) detach sleep(100) show", window="dynamic")
        self.assertEqual(self.printed(result, "error"), [RANGE])
        self.assertEqual(self.printed(result, "byte"), [0])

    def test_epochs(self):
        self.assert_errors(
            ("put(1,8) flush(1) flush_all sync", SYNC, SYNC, SYNC, SYNC),
            ("unlock(1) unlock_all complete wait", SYNC, SYNC, SYNC, SYNC),
            ("lock(1) lock(1) put(0,8) flush(0)", SYNC, SYNC, SYNC),
            ("lock_all start(1) fence free unlock_all unlock(1)", *[SYNC] * 5),
            ("lock_all lock(1) unlock(1) unlock_all", SYNC, SYNC),
            ("post(0) post(0) free start(0) put(1,8) rput(0,8) complete wait", *[SYNC] * 4))

    def test_fence_epochs(self):
        self.assert_errors((f"put(1,8) lock(1) free fence({NOPRECEDE})", SYNC, SYNC, SYNC),
                           before="fence", after="fence")
        self.assert_errors(("put(1,8)", SYNC), before=f"fence({NOSUCCEED})")

    def test_arguments(self):
        self.assert_errors(
            ("fxor(1) no_op(1) fswap(1) mixed(1)", OP, OP, TYPE, TYPE),
            ("put(2,8) put(-1,8) overfill(1,8)", RANK, TRUNCATE),
            ("attach(0,8) detach query", FLAVOR, FLAVOR, FLAVOR),
            (f"badlock(1) lock(1,{NOSUCCEED}) fence(1)", LOCKTYPE, ASSERT, ASSERT),
            before="lock_all", after="unlock_all")

    def test_no_locks(self):
        self.assert_errors(("lock(1) lock_all", SYNC, SYNC), window="allocate,no_locks=true")


class Slips(scripted.Case):
    """What the standard forbids and MPICH lets pass."""

    def assert_warns_once(self, phrase, window, *scripts):
        scripts = [*scripts, "1: show"]
        self.assertEqual(self.printed(self.mpich("rma_script", window, *scripts), "byte"), [7])
        for options in [], ["--check"]:
            result = self.play(*scripts, window=window, options=options)
            self.assertEqual(self.printed(result, "byte"), [7])
            self.assertEqual(result.stderr.count("warning"), 1, result.stderr)
            self.assertRegex(result.stderr,
                             r"warning: rank \d \(node-\d\), rma_script.c:\d+: " + phrase)

    def test_requests_under_a_fence(self):
        self.assert_warns_once("MPI_Rput is called in an epoch of MPI_Win_fence", "create",
                               "*: fill(7) fence rput(1,0) wait_request",
                               "0: rput(1,8) wait_request",
                               "*: rget(0,8,8,8) wait_request",
                               "*: rget_sum(0,8,16,16) wait_request fence")

    def test_unchecked_locks_in_spite_of_no_locks(self):
        self.assert_warns_once("MPI_Win_lock_all is called on a window that has the hint no_locks",
                               "create,no_locks=true",
                               f"*: lock_all({NOCHECK}) sync unlock_all barrier",
                               f"0: fill(7) lock(1,{NOCHECK}) put(1,8) unlock(1)", "*: barrier")


class Unattached(harness.Case):
    def reached(self, rule, *options):
        result = self.simulate("rma_unattached", settings={"rma.unattached": rule}, options=options)
        return result.stdout.split()

    def test_it_is_an_error_that_names_the_setting(self):
        self.assertEqual(self.reached("error"), ["get:attached", "put:attached"])
        self.assertRegex(self.simulate("rma_unattached", "fatal", ok=False).stderr,
                         r"(?s)not attached.*--set rma\.unattached=allow.*MPI_ERR_RMA_RANGE")

    def test_only_the_targets_own_memory_is_allowed(self):
        own = "attached across heap grown large stack global alloc_mem mapped".split()
        wanted = [f"{how}:{name}" for name in own for how in ("get", "put")] + ["get:constant"]
        self.assertEqual(self.reached("allow"), wanted)
        self.assertEqual(self.reached("allow", "--check", "--ranks-per-node", 1), wanted)


class Messages(scripted.Case):
    def test_range(self):
        result = self.play(f"0: lock(1) sum(1,128,{WINDOW})", ok=False)
        self.assertRegex(result.stderr, (
            r"rank 0 \(node-0\), rma_script.c:\d+: MPI_Accumulate updates past the end of rank 1's "
            r"window\n  the access is bytes \[1048576, 1048704\); the window, created at "
            r"rma_script.c:\d+, is \[0, 1048576\)\n"
            r"  displacement 1048576 x unit 1, 16 x MPI_LONG \(MPI_ERR_RMA_RANGE\)"))

    def test_a_shared_window_across_nodes(self):
        self.assertIn("MPI_COMM_TYPE_SHARED", self.play(window="shared", ok=False).stderr)

    def test_free_of_foreign_memory(self):
        self.assertIn("MPI_ERR_BASE", self.play("0: alloc(64) dealloc(8)", ok=False).stderr)

    def test_an_unknown_hint_is_named(self):
        self.assertIn("hint no_lock is not", self.play(window="allocate,no_lock=true").stderr)

    def test_bad_settings(self):
        self.assertIn('cannot have "puts"', self.play(hardware_operations="puts", ok=False).stderr)
        self.assertIn("whole lines", self.play(cache="on", cache_page_size="100B", ok=False).stderr)

    def assert_deadlock(self, scripts, *phrases):
        result = self.play(*scripts, ok=False, mpi__poll_limit=1000)
        self.assertEqual(result.summary["outcome"], "deadlock")
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)

    def test_locks_taken_in_opposite_orders(self):
        self.assert_deadlock(["0: xlock(0) barrier xlock(1)", "1: xlock(1) barrier xlock(0)"],
                             "an exclusive lock on rank 1's window, which rank 1 holds", "cycle")

    def test_start_before_post(self):
        self.assert_deadlock(["0: start(1) post(1)", "1: start(0) post(0)"],
                             "rank 1 to call MPI_Win_post", "cycle")

    def test_polling_for_what_never_comes(self):
        for script in "lock_all spin_sync", "spin_lock", "lock_all spin_peek(1)":
            with self.subTest(script):
                self.assert_deadlock([f"0: {script}"], "to change")


if __name__ == "__main__":
    harness.main()
