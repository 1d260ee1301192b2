"""Metadata servers, folders and caches against hand arithmetic, and the defaults against IO500."""

import json

import harness
from storage_case import PLATFORM, Case

# Whole milliseconds, beside which the network does not count. Each test turns on what it needs.
BARE = {
    "type": "lustre", "metadata_servers": 1, "metadata_threads": 1000, "metadata_in_flight": 0,
    "changes_in_flight": 0, "create_time": "100ms", "open_time": "20ms", "close_time": "0s",
    "stat_time": "10ms", "unlink_time": "50ms", "lock_time": "0s", "entry_time": "0s",
    "object_time": "0s", "folder_time": "0s", "call_time": "0s",
}
BARRIER = "* MPI_Barrier"


def create(rank, path):
    return [f"{rank} posix_open file=1 path={path} flags=1", f"{rank} posix_close file=1"]


def creates(ranks, path, each=1):
    """The path may name the {rank}, and the file's number {n}."""
    return [record for rank in range(ranks) for n in range(each)
            for record in create(rank, path.format(rank=rank, n=n))]


def calls(ranks, call, path):
    return [f"{rank} posix_{call} path={path.format(rank=rank)}" for rank in range(ranks)]


class Replayed(Case):
    defaults = BARE

    def play(self, records, ranks=1, per_node=1, ok=True, **fs):
        self.write("t.txt", "\n".join(["farside-trace 1", f"ranks {ranks}", *records, ""]))
        settings = {f"fs.{key}": value for key, value in {**self.defaults, **fs}.items()}
        run = self.farside("replay", "t.txt", "--summary", "s.json", "--ranks-per-node", per_node,
                           "--platform", self.write("p.xml", PLATFORM.format(zones="")),
                           *harness.set_options(settings), ok=ok)
        if ok:
            run.summary = json.loads((self.folder / "s.json").read_text())
            run.used = run.summary["file_systems"][0]
        return run

    def assert_takes(self, milliseconds, records, *sizes, **fs):
        run = self.play(records, *sizes, **fs)
        self.assertAlmostEqual(run.summary["predicted_seconds"] * 1e3, milliseconds, delta=0.9)
        return run


class Servers(Replayed):
    def test_threads_share_the_requests(self):
        for threads, rounds in (1, 12), (5, 3), (12, 1):
            self.assert_takes(rounds * 100, creates(12, "{rank}/f"), 12, metadata_threads=threads)

    def test_the_summary_counts_threads(self):
        used = self.play(creates(6, "{rank}/f"), 6, metadata_threads=4).used
        self.assertEqual((used["metadata_requests"], used["metadata_creates"]), (12, 6))
        self.assert_close(used["metadata_busy_seconds"], 0.6)
        self.assert_close(used["metadata_queued_seconds"], 0.2, 0.01)
        self.assert_close(used["busiest_metadata_fraction"], 0.6 / (4 * 0.2), 0.01)

    def test_an_open_waits_for_the_create_of_its_name(self):
        others = ["1-7 sleep time=1ms", "1-7 posix_open file=1 path=f"]
        self.assert_takes(100 + 20, create(0, "f") + others, 8)

    def test_changes_to_one_name_take_turns(self):
        self.assert_takes(8 * 10, calls(8, "change", "f"), 8)
        self.assert_takes(10, calls(8, "change", "f{rank}"), 8)

    def test_types_without_folders_spread_names_over_the_servers(self):
        # Names that differ by one in their last letter go to neighbouring servers.
        self.assert_takes(2 * 100, creates(8, "f{rank}"), 8, 8, type="default", metadata_servers=4,
                          metadata_threads=1)


class Clients(Replayed):
    LIMITS = {"metadata_in_flight": 8, "changes_in_flight": 7}

    def test_requests_in_flight(self):
        self.assert_takes(7 * 10, calls(56, "look_up", "f{rank}"), 56, 56, **self.LIMITS)
        self.assert_takes(8 * 100, creates(56, "{rank}/f"), 56, 56, **self.LIMITS)
        self.assert_takes(4 * 100, creates(56, "{rank}/f"), 56, 28, **self.LIMITS)

    def test_the_limits_hold_for_each_server(self):
        folders = [f"0 posix_mkdir path={rank}" for rank in range(2)] + [BARRIER]
        for servers, making, creating in (1, 200, 200), (2, 210, 100):
            self.assert_takes(making + creating, folders + creates(2, "{rank}/f"), 2, 2,
                              changes_in_flight=1, metadata_servers=servers)

    def test_a_close_passes_the_changes(self):
        # The first close runs beside the second create.
        self.assert_takes(200 + 30, creates(2, "{rank}/f"), 2, 2, changes_in_flight=1,
                          close_time="30ms")

    def test_a_node_changes_a_folder_one_call_at_a_time(self):
        self.assert_takes(4 * 100, creates(8, "f{rank}"), 8, 4)
        self.assert_takes(4 * 50, calls(8, "unlink", "f{rank}"), 8, 4)
        self.assert_takes(10, calls(8, "stat", "f{rank}"), 8, 4)

    def test_renames_that_cross_lock_both_folders_and_end(self):
        renames = [f"{rank} posix_rename path={'ab'[rank % 2]}/{rank} new_path={'ba'[rank % 2]}/x"
                   f"{rank}" for rank in range(6)]
        self.assert_takes(6 * 50, renames, 6, 6)
        self.assert_takes(5 * 7 + 50, renames, 6, folder_time="7ms")


class Folders(Replayed):
    def test_changes_overlap_but_for_the_index(self):
        self.assert_takes(15 * 5 + 100, creates(16, "f{rank}"), 16, folder_time="5ms")
        self.assert_takes(100, creates(16, "{rank}/f"), 16, folder_time="5ms")

    def test_a_folder_lies_on_one_server_unless_it_is_striped(self):
        # Names that differ by one in their last letter go to neighbouring stripes.
        how = {"metadata_servers": 4, "metadata_threads": 1}
        for rounds, stripes in ((8, {}), (4, {"folder_stripe_count": 2}),
                                (2, {"folder_stripe_count": 0}),
                                (2, {"folder_stripes": "logs=1; ./out/ = -1 ,"}),
                                (4, {"folder_stripes": f"{self.folder}/out=2"}),
                                (8, {"folder_stripes": "out=1", "folder_stripe_count": 4}),
                                (8, {"folder_stripes": ".=4"})):
            with self.subTest(stripes):
                self.assert_takes(rounds * 100, creates(8, "out/f{rank}"), 8, **how, **stripes)

    def test_each_stripe_has_its_own_index(self):
        self.assert_takes(30 + 100, creates(8, "f{rank}"), 8, folder_time="30ms",
                          metadata_servers=4, folder_stripe_count=4)

    def test_new_folders_are_dealt_over_the_servers(self):
        # Three of the four lie elsewhere than their names, which takes a second request.
        folders = [f"0 posix_mkdir path={rank}" for rank in range(4)] + [BARRIER]
        self.assert_takes(4 * 100 + 3 * 10 + 100, folders + creates(4, "{rank}/f"), 4,
                          metadata_servers=4, metadata_threads=1)

    def test_a_striped_folder_is_made_on_all_its_servers(self):
        run = self.play(["0 posix_mkdir path=out"], metadata_servers=4, folder_stripe_count=4)
        self.assertEqual((run.used["metadata_requests"], run.used["metadata_creates"]), (4, 1))

    def test_a_renamed_folder_keeps_its_stripes(self):
        records = ["0 posix_mkdir path=out", "0 posix_rename path=out new_path=done", BARRIER]
        self.assert_takes(110 + 50 + 2 * 100, records + creates(8, "done/f{rank}"), 8,
                          metadata_servers=4, metadata_threads=1, folder_stripes="out=4")

    def test_listing_costs_by_the_entry(self):
        listing = ["0 posix_list path=. entries=600"]
        self.assert_takes(10 + 600, listing, entry_time="1ms")
        self.assert_takes(10 + 200, listing, entry_time="1ms", metadata_servers=3,
                          folder_stripe_count=3)

    def test_listings_and_changes_exclude_each_other(self):
        records = [*create(0, "f"), "1-2 sleep time=1ms", "1-2 posix_list path=. entries=30",
                   "3 sleep time=2ms", *create(3, "g")]
        self.assert_takes(100 + 40 + 100, records, 4, entry_time="1ms", folder_time="1ms")

    def test_settings_that_cannot_hold_are_named(self):
        record = ["0 posix_stat path=f"]
        for text in "out", "out=many", "out=-2", "out=1.5":
            told = self.play(record, folder_stripes=text, ok=False).stderr
            self.assertIn("fs.folder_stripes", told)
        self.assertIn("more than fs.metadata_servers",
                      self.play(record, folder_stripes="out=2").stderr)
        self.assertIn("no effect", self.play(record, type="beegfs", folder_stripe_count=2).stderr)

    def test_a_finding_names_the_contended_folder(self):
        def findings(path):
            run = self.play(creates(16, path, each=8), 16, 8)
            return run.used, {found["id"]: found for found in run.summary["findings"]}

        used, found = findings("out/{rank}.{n}")
        self.assertIn('"out"', found["contended_folder"]["evidence"])
        # On each node the first calls wait for 0 to 7 others, and the 56 later ones for 7.
        self.assertEqual(used["contended_folder"]["path"], "out")
        self.assert_close(used["contended_folder"]["waited_seconds"], 2 * (28 + 56 * 7) * 0.1, 0.01)
        used, found = findings("{rank}/{n}")
        self.assertNotIn("contended_folder", {**used, **found})


class WideFiles(Replayed):
    def test_each_stripe_adds_to_a_create_and_a_remove(self):
        for stripes in 1, 16:
            self.assert_takes(100 + 50 + 2 * (stripes - 1) * 2,
                              [*create(0, "f"), "0 posix_unlink path=f"],
                              object_time="2ms", stripe_count=stripes)

    def test_a_stat_asks_every_target(self):
        how = {"object_time": "2ms", "lock_time": "3ms", "stripe_count": 16}
        self.assert_takes(10 + 15 * 2 + 3, ["0 posix_stat path=old"], **how)
        self.assert_takes(130 + 10 + 15 * 2 + 3, [*create(0, "f"), "0 posix_stat path=f"], **how)
        self.assert_takes(10, ["0 posix_look_up path=old"], **how)

    def test_stats_queue_at_the_targets(self):
        self.assert_takes(10 + 8 * 3, calls(8, "stat", "f{rank}"), 8, lock_time="3ms", targets=4,
                          stripe_count=4)

    def test_creates_wait_for_objects_in_batches_that_double(self):
        # A target starts with 32, and then makes 32, 64 and 128.
        how = {"targets": 1, "object_time": "10ms", "create_time": "0s"}
        for files, made in (32, 0), (33, 32), (64, 32), (65, 96), (129, 224):
            self.assert_takes(made * 10, creates(files, "{rank}/f"), files, 8, **how)


class Caches(Replayed):
    STAT = "0 posix_stat path=f"

    def requests(self, records, *sizes, **fs):
        return self.play(records, *sizes, **fs).used["metadata_requests"]

    def test_a_repeated_stat_is_no_request(self):
        how = {"call_time": "1ms", "lock_time": "3ms"}
        self.assert_takes(13 + 9 * 1, [self.STAT] * 10, **how)
        self.assert_takes(10 * 13, [self.STAT] * 10, **how, attribute_cache=0)

    def test_the_ranks_of_a_node_share_one_request(self):
        self.assertEqual(self.requests(calls(16, "stat", "f"), 16, 8), 2)

    def test_a_change_by_another_node_is_seen(self):
        for change in ("change path=f", "unlink path=f", "mkdir path=f",
                       "rename path=f new_path=g", "rename path=g new_path=f"):
            records = [self.STAT, BARRIER, f"1 posix_{change}", BARRIER, self.STAT, self.STAT]
            self.assertEqual(self.requests(records, 2), 3, change)

    def test_another_nodes_write_takes_only_a_question_to_the_targets(self):
        def seconds(stats):
            records = ["1 posix_open file=1 path=f", BARRIER, self.STAT, BARRIER,
                       "1 posix_write file=1 bytes=1", "1 posix_sync file=1", BARRIER]
            run = self.play(records + [self.STAT] * stats, 2, lock_time="30ms")
            return run.summary["predicted_seconds"]
        self.assert_close(seconds(3) - seconds(0), 0.03, 0.01)

    def test_changes_and_locks_are_never_answered_from_it(self):
        for call in "change", "ask_lock":
            self.assertEqual(self.requests([self.STAT, *[f"0 posix_{call} path=f"] * 3]), 4)

    def test_it_forgets_the_least_recently_used(self):
        records = [f"0 posix_stat path={name}" for name in "abacab"]
        self.assertEqual([self.requests(records, attribute_cache=n) for n in (1, 2, 3)], [6, 4, 3])

    def test_nfs_asks_again_after_three_seconds(self):
        records = [self.STAT, "0 sleep time=2s"] * 4
        self.assertEqual(self.requests(records, type="nfs"), 2)

    def test_a_listing_is_kept_until_the_folder_changes(self):
        listing = ["0 posix_list path=. entries=5", "0 posix_list path=. first=5 entries=5"]
        self.assertEqual(self.requests(listing * 3), 2)
        self.assertEqual(self.requests([*listing, "0 posix_unlink path=f", *listing]), 5)


class Gpfs(Replayed):
    defaults = {**BARE, "type": "gpfs", "metadata_threads": 1, "folder_time": "30ms"}

    def test_clients_do_the_work(self):
        self.assert_takes(3 * 100, creates(16, "{rank}/{n}", each=3), 16)
        self.assert_takes(4 * 100, creates(16, "{rank}/f"), 16, 8, changes_in_flight=2,
                          metadata_servers=4)

    def test_the_server_only_grants_tokens(self):
        run = self.assert_takes(16 * 2 + 100, creates(16, "{rank}/f"), 16, lock_time="2ms")
        self.assertEqual(run.used["metadata_requests"], 16)

    def test_a_folders_token_passes_between_nodes(self):
        self.assert_takes(7 * 30 + 100, creates(8, "f{rank}"), 8)
        self.assert_takes(8 * 100, creates(8, "f{rank}"), 8, 8)

    def test_the_creator_needs_nobody_to_open_or_stat(self):
        again = ["{0} posix_stat path=f", "{0} posix_open file=1 path=f"]
        for rank, more in (0, 0), (1, 10):
            records = [*create(0, "f"), BARRIER, *(record.format(rank) for record in again)]
            self.assert_takes(100 + more, records, 2)


class BeeGfs(Replayed):
    defaults = {**BARE, "type": "beegfs", "metadata_servers": 4, "folder_time": "40ms"}

    def test_one_server_has_the_folder_and_locks_it(self):
        self.assert_takes(7 * 40 + 100, creates(8, "f{rank}"), 8)
        self.assert_takes(8 * 10, calls(8, "stat", "f{rank}"), 8, metadata_threads=1)

    def test_only_folders_are_cached(self):
        how = {"metadata_servers": 1}
        self.assert_takes(3 * 10, ["0 posix_stat path=f"] * 3, **how)
        self.assert_takes(100 + 10, ["0 posix_mkdir path=d", *["0 posix_stat path=d"] * 3], **how)

    def test_targets_are_asked_while_a_file_is_open_and_at_its_removal(self):
        opening, closing = create(0, "f")
        stat = "0 posix_stat path=f"
        self.assert_takes(100 + 13 + 10 + 53, [opening, stat, closing, stat,
                                               "0 posix_unlink path=f"], lock_time="3ms")


class Defaults(Case):
    """The quartiles of IO500's submissions of each type; see docs/metadata.md."""

    RATIOS = {"lustre": (1.8, 5.1), "gpfs": (5.4, 33), "beegfs": (4.2, 22)}
    # Thousands a second: creates, stats and removes.
    RATES = {
        ("lustre", "own_folders"): [(89, 400), (248, 1127), (82, 336)],
        ("lustre", "one_folder"): [(35, 173), (108, 1110), (27, 119)],
        ("gpfs", "own_folders"): [(75, 431), (108, 724), (33, 342)],
        ("gpfs", "one_folder"): [(9.2, 19), (31, 262), (4.7, 29)],
        ("beegfs", "own_folders"): [(35, 180), (126, 746), (37, 231)],
        ("beegfs", "one_folder"): [(5.6, 10.8), (51, 87), (6.0, 10.8)],
    }

    def printed(self, name, kind, nodes, per_node, *arguments):
        options = ["--platform", "fat-tree-lustre", "--ranks-per-node", per_node]
        run = self.simulate(name, *arguments, ranks=nodes * per_node, options=options,
                            settings={"fs.type": kind, "io.data": "discard"})
        return {word.split("=")[0]: float(word.split("=")[1]) for word in run.stdout.split()[1:]}

    def test_own_folders_over_one_folder(self):
        for kind, (low, high) in self.RATIOS.items():
            for nodes, per_node, files in (10, 16, 10), (40, 8, 5):
                with self.subTest(kind=kind, nodes=nodes):
                    rates = []
                    for work in "easy_create", "hard_create":
                        folder = self.folder / f"{kind}-{nodes}-{work}"
                        folder.mkdir()
                        told = self.printed("hard", kind, nodes, per_node, work, files, folder.name)
                        rates.append(told["rate"])
                    self.assertTrue(low < rates[0] / rates[1] < high, rates)

    def test_rates(self):
        for (kind, layout), bounds in self.RATES.items():
            times = self.printed("metadata", kind, 10, 16, layout, 10, 16, "files")
            for phase, (low, high) in zip(("create", "stat", "remove"), bounds):
                with self.subTest(kind=kind, layout=layout, phase=phase):
                    rate = 160 * 10 / times[phase] / 1e3
                    self.assertTrue(low < rate < high, rate)


if __name__ == "__main__":
    harness.main()
