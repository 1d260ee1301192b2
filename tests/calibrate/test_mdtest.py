"""Each option of mdtest that changes what was measured is modelled or refused."""

import harness
from comparison import CREATE, METADATA, OPEN, REMOVE, STAT, Benchmark, mdtest


class Mdtest(Benchmark):
    """Four tasks on two nodes, with four files each."""

    def check(self, text, *expected, **settings):
        changed = {f"fs.{key}": value for key, value in settings.items()}
        self.assert_predicted(text, expected, {**METADATA, **changed}, tolerance=0.02)

    def test_tasks_in_their_own_folders_work_side_by_side(self):
        self.check(mdtest("-F -u -N 1"), 4 * CREATE, 4 * STAT, 4 * OPEN, 4 * REMOVE)
        self.assertEqual(self.cells("measured_seconds"), ["0.16", "0.08", "0.04", "0.02"])

    def test_the_tasks_of_a_node_take_turns_to_change_one_folder(self):
        self.check(mdtest("-F -N 1", colon=":"), 8 * CREATE, 4 * STAT, 4 * OPEN, 8 * REMOVE)

    def test_only_the_phases_that_ran_give_rows(self):
        self.check(mdtest("-F -u -Cr"), 4 * CREATE, 4 * REMOVE)

    def test_a_sync_commits_once_or_for_each_file(self):
        text = mdtest("-F -u -C -w 100 -Y", tasks=1, nodes=1)
        self.check(text + text.replace("-Y", "-y"), 4 * CREATE + 1, 4 * (CREATE + 1), commit_time=1,
                   stripe_count=1, targets=1)

    def test_a_stride_reads_what_another_node_has_locked(self):
        read = "-F -u -w 100 -e 100 -E"
        text = mdtest(f"{read} -N 1", tasks=3, nodes=3) + mdtest(read, tasks=3, nodes=3)
        self.check(text, 4 * (OPEN + 1), 4 * OPEN, revoke_time=1, stripe_count=1)

    def test_a_deadline_decides_the_number_of_files(self):
        wall = "Continue stonewall hit min: 2 max: 6 avg: 3.5"
        self.check(mdtest("-F -u -C -W 1", files=10 ** 6, printed=wall), 6 * CREATE)
        self.assertEqual(self.cells("measured_seconds"), ["0.24"])

    def test_a_status_file_hides_the_number_of_files_but_the_time_shows_it(self):
        self.check(mdtest("-F -u -T -P -x status", files=10 ** 6, times=(0, 0.1, 0, 0)), 5 * STAT)

    def test_a_long_phase_is_scaled_from_a_part_but_for_its_one_commit(self):
        self.check(mdtest("-F -u -C -w 100 -Y", files=10 ** 6), 10 ** 6 * CREATE, commit_time=1)

    def test_times_serve_in_place_of_rates_if_they_have_digits_enough(self):
        text = mdtest("-F -u -Z", rates=None, times=(0.5, 0.004, 0.25, 0))
        self.assertEqual(self.compare(text).stderr.count("too few digits"), 2)
        self.assertEqual(self.cells("measured_seconds"), ["0.5", "0.25"])

    def test_other_work_is_left_out_by_name(self):
        text = mdtest("-R").replace("   Tree creation", "   Directory creation")
        warnings = self.compare(text).stderr
        self.assertIn("work on directories is left out", warnings)
        self.assertEqual(warnings.count("-R takes the files in a random order"), 2)
        self.assertEqual([name.split()[0] for name in self.cells("name")], ["create", "remove"])

    def test_refusals(self):
        options = ["-z 2", "-B 1", "-c", "-S", "-k", "-g", "-a DFS", "-d a@b", "-I 2 -n 4",
                   "--verify-write", "--posix.odirect", "--run-cmd-after-phase=sync", "--new"]
        self.assert_refused([
            *((mdtest(option), option.replace("=", " ").split()[0]) for option in options),
            (mdtest("-F", tasks=3), "fill the nodes evenly"),
            (mdtest("-F", printed="Nodemap: 1001"), "fill the nodes evenly"),
            (mdtest("-F", printed="WARNING: unable to create file x"), "calls failed"),
            (mdtest("-T -x status -Z", rates=None, times=(1, 1, 1, 1)), "hides the number"),
            (mdtest("-F").replace("Command line used", "Ran"), "whole output"),
            (mdtest("-F").replace(" 0.500", "", 1), "cut short"),
            (mdtest("-F").replace("100.000", "100,000"), "not as mdtest prints it")])


harness.main()
