"""Layouts of folders, progressive and overstriped ones, and lfs, against hand arithmetic."""

import json
import shlex

import harness
from storage_case import KIB, MIB, PLATFORM, Case, read, write, zone

PROGRESSIVE = "-E 1M -c 1 -E 5M -c 2 -E eof -c 4 -S 2M"
SMALL_ON_MDT = "-E 64K -L mdt -E eof -c 2"


def written(run, mount="/", unit=MIB):
    return [target["bytes_written"] / unit for target in run.used[mount]["target_list"]]


def layouts(summary):
    return {each["layout"]: each["files"] for each in summary["file_systems"][0]["layouts"]}


class Layouts(Case):
    def setUp(self):
        super().setUp()
        for folder in ("out/deep/er", "outer", "my logs"):
            (self.folder / folder).mkdir(parents=True)

    def lustre(self, *steps, **how):
        return self.script(*steps, **{"type": "lustre", "targets": 8, **how})

    def filled(self, size, layout, path="f", **how):
        return self.lustre(f"open:{path}", write(size, 1), "sync", layouts=layout, **how)

    def text(self, layout, path="f", **how):
        return "".join(layouts(self.lustre(f"open:{path}", layouts=layout, **how).summary))

    def assert_replays(self, run, elsewhere):
        self.execute("sh", "-c", 'cd "$1" && "$0" replay "$2/t.trace" --summary "$2/r.json"',
                     harness.command("farside"), elsewhere, self.folder)
        replayed = json.loads((self.folder / "r.json").read_text())
        self.assertEqual(layouts(replayed), layouts(run.summary))
        self.assertEqual(replayed["predicted_seconds"], run.summary["predicted_seconds"])


class Folders(Layouts):
    def test_the_nearest_folder_counts(self):
        rules = "-c 2; -c 4 out; -S 2M out/deep; -d out/deep/er; -c 5 'my logs'"
        for path, expected in {"f": "-c 2 -S 1M", "outer/f": "-c 2 -S 1M", "out/f": "-c 4 -S 1M",
                               "out/deep/f": "-c 2 -S 2M", "out/deep/er/f": "-c 2 -S 1M",
                               "my logs/f": "-c 5 -S 1M"}.items():
            self.assertEqual(self.text(rules, path), expected, path)

    def test_a_folder_has_many_names(self):
        (self.folder / "link").symlink_to("out")
        for name in (".", "./out/", self.folder / "out", self.folder.parent, "link", "/"):
            self.assertEqual(self.text(f"-c 3 {name}", "out/deep/f"), "-c 3 -S 1M", name)

    def test_spellings(self):
        for typed in ("-c4 -S4m", "--stripe-count=4 --stripe-size 4096k", "-S 0x400000 -c 4",
                      "lfs setstripe . --count 4 --size 4MiB", "-c 4 \\\r\n -S 4MB # wide; yes\r\n",
                      "\ufeff-c\u00a04 -S 4194304;"):
            self.assertEqual(self.text(typed), "-c 4 -S 4M", typed)
        self.assertEqual(self.text("-S 2048"), "-c 1 -S 2M")
        self.assertEqual(self.text("-c -1"), "-c 8 -S 1M")
        self.assertEqual(self.text("-c 9"), "-c 8 -S 1M")
        self.assertEqual(self.text("-C -2"), "-C 16 -S 1M")
        self.assertEqual(self.text("-E 256K -E 4M -c 2 -S 2M -E -1"),
                         "-E 256K -c 1 -S 256K -E 4M -c 2 -S 2M -E eof -c 2 -S 2M")

    def test_mistakes_are_named(self):
        for typed, told in {"-S 100K": "-S 100K: it is not a multiple of 64K",
                            "-S 4G": "smaller than 4G", "-c": "lacks its value",
                            "-p flash": "-p is not modelled", "\u2013c 4": "begins with a dash",
                            "-i 8": "no target 8; they are numbered 0 to 7",
                            "-c 3 -o 1,2": "-o lists 2 targets", "-o 1 -i 2": "not among",
                            "-E 4M -E 1M": "must end after", "-c 2 -E 1M": "after its -E",
                            "-E 3M -S 2M -E eof": "does not end with one of its stripes",
                            "-E 1M -E 2M -L mdt": "for a first component",
                            "-E 2G -L mdt -E eof": "ends at 1G at most",
                            "-c 2 out -c 4 outer": "put a semicolon", "out=4": "no option"}.items():
            self.assertIn(told, self.lustre(layouts=typed, ok=False).stderr)

    def test_chosen_targets(self):
        self.assertEqual(written(self.filled(4 * MIB, "-c 3 -i 6")), [1, 0, 0, 0, 0, 0, 2, 1])
        self.assertEqual(written(self.filled(4 * MIB, "-o 1,4-5 -i 4")), [0, 1, 0, 0, 2, 1, 0, 0])
        self.assertEqual(written(self.filled(4 * MIB, "-o 1,4-5 -o 1")), [0, 2, 0, 0, 1, 1, 0, 0])
        self.assertEqual(written(self.filled(3 * MIB, "-C 3 -o 2,2,7")), [0, 0, 2, 0, 0, 0, 0, 1])

    def test_first_stripes_come_round_to_every_target(self):
        run = self.lustre("open:f%", write(MIB, 1, first=0), "sync", ranks=8, stripe_count=4)
        self.assertEqual(written(run), [1] * 8)

    def test_a_layout_is_for_the_file_system_of_its_folder(self):
        zones = (zone("a", mount="/a", type="lustre", targets=2, layouts="-c 2") +
                 zone("b", mount="/b", type="lustre", targets=4))
        steps = [step for path in ("f", "out/f") for step in (f"open:{path}", write(4 * MIB, 1),
                                                              "sync")]
        run = self.script(*steps, zones=zones, map="out=/b", layouts="-c -1 out")
        self.assertEqual((written(run, "/a"), written(run, "/b")), ([2, 2], [1] * 4))
        run = self.script(*steps[:3], zones=zones, stripe_count=1)
        self.assertEqual(written(run, "/a"), [4, 0])

    def test_a_zones_stripes_replace_its_default_layout(self):
        steps = [step for path in ("f", "out/f") for step in (f"open:{path}", write(4 * MIB, 1))]
        for default in ("-c 2", "-E 1M -E eof -c 2;"):
            zones = zone("a", mount="/", type="lustre", targets=4, layouts=f"-c 3 out; {default}")
            run = self.script(*steps, zones=zones, options=[
                "--set=a:fs.stripe_count=4", "--set=a:fs.stripe_size=2MiB", "--trace", "t.trace"])
            self.assertEqual(layouts(run.summary), {"-c 4 -S 2M": 1, "-c 3 -S 2M": 1})
            self.assert_replays(run, self.folder)

    def test_other_types(self):
        self.assertEqual(self.text("-c 2 -S 512K", type="beegfs"), "-c 2 -S 512K")
        for kind, layout in (("gpfs", "-c 2"), ("beegfs", PROGRESSIVE), ("beegfs", "-C 9")):
            self.assertIn("has no effect on /", self.lustre(type=kind, layouts=layout).stderr)

    def test_a_file_that_is_made_for_appending_has_one_stripe(self):
        self.assertEqual(self.text(PROGRESSIVE, "f:append"), "-c 1 -S 1M")
        self.assertEqual(self.text("-c 4", "f:append", type="beegfs"), "-c 4 -S 1M")

    def test_the_default_size_is_rounded(self):
        run = self.lustre("open:f", stripe_size="1MB")
        self.assertIn("Lustre's stripes have 960 KiB", run.stderr)
        self.assertEqual(layouts(run.summary), {"-c 1 -S 960K": 1})

    def test_a_folder_that_never_was_is_named(self):
        told = self.lustre("open:out/f", layouts="-c 2 out outer ~/out").stderr
        self.assertIn('no effect on "~/out": there is no such folder', told)
        self.assertEqual(told.count("no effect"), 1)

    def test_overruled_settings_are_named(self):
        run = self.lustre(layouts="-c 2", stripe_count=4)
        self.assertIn("overrules fs.stripe_count", run.stderr)
        run = self.lustre("open:f", layouts="-S 2M", stripe_count=4)
        self.assertNotIn("overrules", run.stderr)
        self.assertEqual(layouts(run.summary), {"-c 4 -S 2M": 1})

    def test_a_replay_has_them_wherever_it_runs(self):
        (self.folder / "link").symlink_to("out")
        for name in ("out", "link", self.folder / "out", f"{self.folder.parent}; -c 2 /"):
            run = self.lustre("open:out/f", write(MIB, 6), "sync", layouts=f"-c 3 {name}",
                              options=["--trace", "t.trace"])
            self.assertEqual(written(run), [2, 2, 2, 0, 0, 0, 0, 0])
            self.assert_replays(run, "/usr")

    def test_platform_shows_them(self):
        shown = self.farside("platform", "show", "--set", "fs.type=lustre", "--set",
                             "fs.layouts=-E 1M -E eof -c 2; -C 32 out").stdout
        self.assertIn("files have -E 1M -c 1 -S 1M -E eof -c 2 -S 1M\n"
                      "    files in out have -C 32 -S 1M\n", shown)

    def test_a_folders_name_may_hold_any_letters_in_any_locale(self):
        shown = self.farside("platform", "show", "--set=fs.type=lustre",
                             "--set=fs.layouts=-c 2 d\u00e9j\u00e0", env={"LC_ALL": "C"}).stdout
        self.assertIn("files in d\u00e9j\u00e0 have -c 2", shown)

    def test_a_finding_offers_no_setting_that_a_folder_overrules(self):
        def offer(**fs):
            run = self.lustre("open:out/f", write(64 * MIB, 1), "sync", **fs)
            finding, = (each for each in run.summary["findings"] if each["id"] == "idle_targets")
            return json.dumps(finding)
        self.assertIn("fs.stripe_count=8", offer())
        self.assertNotIn("fs.stripe_count", offer(layouts="-c 1 out"))


class Progressive(Layouts):
    def test_each_component_has_its_own_targets(self):
        # Stripes count from the file's start, so 5M to 6M is the second half of the third.
        self.assertEqual(written(self.filled(13 * MIB, PROGRESSIVE)), [1, 2, 2, 2, 2, 2, 2, 0])
        self.assertEqual(written(self.filled(6 * MIB, PROGRESSIVE)), [1, 2, 2, 0, 0, 1, 0, 0])

    def test_small_files_take_no_turns_for_later_components(self):
        run = self.lustre("open:f%", write(MIB, 1, first=0), "sync", ranks=8,
                          layouts="-E 1M -c 1 -E eof -c 7")
        self.assertEqual(written(run), [1] * 8)

    def test_a_short_component_has_no_more_objects_than_stripes(self):
        self.assertEqual(self.text("-E 1M -c 4 -E 4M -E 6M -c -1 -E eof -c 4"),
                         "-E 1M -c 1 -S 1M -E 4M -c 3 -S 1M -E 6M -c 8 -S 1M -E eof -c 4 -S 1M")

    def test_each_node_asks_once_for_new_components(self):
        def requests(layout, *steps):
            run = self.lustre("open:f", "time", *steps, ranks=4, per_node=2, layouts=layout)
            return run.used["/"]["metadata_requests"]
        plain = requests("-c 1")
        self.assertEqual(requests(PROGRESSIVE, write(KIB, 4)), plain)
        self.assertEqual(requests(PROGRESSIVE, f"base:{8 * MIB}", write(KIB, 4)), plain + 2)
        self.assertEqual(requests(PROGRESSIVE, "only:0", write(MIB, 8)), plain + 2)

    def test_the_write_waits_for_that(self):
        times = [self.lustre("open:f", f"base:{8 * MIB}", "time", write(4 * KIB, 1), "time",
                             layouts=layout, stat_time="10ms").times[1]
                 for layout in ("-c 1", PROGRESSIVE)]
        self.assert_close(times[1] - times[0], 10e-3, 0.002)

    def test_a_layout_without_eof_limits_the_file(self):
        run = self.lustre("open:f", write(MIB, 5), layouts="-E 2M -c 2")
        self.assertIn("full after 2", run.stdout)
        self.assertIn("add -E eof", run.stderr)

    def test_an_existing_file_is_read_from_all_its_components(self):
        (self.folder / "f").write_bytes(bytes(6 * MIB))
        run = self.lustre("open:f", read(6 * MIB, 1), layouts=PROGRESSIVE)
        self.assertEqual([target["bytes_read"] / MIB for target in run.used["/"]["target_list"]],
                         [1, 2, 2, 0, 0, 1, 0, 0])


class Hints(Layouts):
    def opened(self, host, layout, *hints):
        self.write("t.txt", "farside-trace 1\nranks 1\n* MPI_File_open filename=data "
                            f'amode=MPI_MODE_CREATE|MPI_MODE_WRONLY host="{host}"\n'
                            "* MPI_File_close\n")
        self.farside("replay", "t.txt", "--summary", "s.json", "--set", "fs.type=lustre", "--set",
                     f"fs.layouts={layout}", *(f"--hint={hint}" for hint in hints))
        io = json.loads((self.folder / "s.json").read_text())["io"]
        self.file, self.ignored = io["files"][0], io["ignored_hints"]
        return self.file["stripe_count"], self.file["stripe_size"] / MIB

    def test_drivers_see_one_component(self):
        for host, expected in (("absent", (4, 2)), ("size 9", (1, 1)), (f"size {2 * MIB}", (2, 1))):
            self.assertEqual(self.opened(host, PROGRESSIVE), expected)
        parts = [(each.get("end"), each["stripe_count"]) for each in self.file["components"]]
        self.assertEqual(parts, [(MIB, 1), (5 * MIB, 2), (None, 4)])

    def test_hints_replace_the_folders_layout(self):
        self.assertEqual(self.opened("absent", PROGRESSIVE, "striping_factor=3"), (3, 1))
        self.assertNotIn("components", self.file)

    def test_a_faulty_size_takes_the_count_with_it(self):
        self.assertEqual(self.opened("absent", "-c 2", "striping_factor=8", "striping_unit=100000"),
                         (2, 1))
        self.assertEqual([hint["key"] for hint in self.ignored],
                         ["striping_factor", "striping_unit"])
        self.assertIn("multiples of 64 KiB", self.ignored[1]["reason"])


class Overstriping(Layouts):
    def test_objects_on_one_target_have_locks_of_their_own(self):
        def run(layout):
            turns = [step for turn in range(8) for step in
                     (f"base:{MIB * turn}", f"only:{turn % 2}", write(MIB, 1, 0),
                      "all", "time")]
            return self.lustre("open:f", *turns, "sync", ranks=2, targets=1, layouts=layout)
        self.assertEqual(run("-c 2").used["/"]["lock_revocations"], 7)
        self.assertEqual(run("-C 2").used["/"]["lock_revocations"], 0)

    def test_they_share_its_bandwidth(self):
        run = self.lustre("open:f", "time", write(20 * MIB, 1), "sync", "time", layouts="-C 10",
                          target_bandwidth="1MBps")
        self.assertEqual(written(run), [4, 4] + [2] * 6)
        self.assert_close(run.times[1], 4 * MIB / 1e6, 0.01)


class DataOnMdt(Layouts):
    def test_small_files_reach_no_target(self):
        run = self.lustre("open:f%", write(4 * KIB, 3, first=0), "sync", "close", "stat:f%",
                          ranks=4, layouts=SMALL_ON_MDT, slow_targets="0=1e-6")
        used = run.used["/"]
        self.assertEqual((used["targets"], used["targets_used"]), (8, 0))
        self.assertEqual(used["data_on_mdt"]["bytes_written"], 4 * 12 * KIB)
        self.assertIn("wrote 48 KiB and read 0 B on its metadata server", run.stderr)

    def test_a_stat_asks_only_the_objects_that_exist(self):
        def stat(size, layout):
            return self.lustre("only:0", "open:f", write(size, 1), "sync", "close", "all", "time",
                               "only:1", "stat:f", "all", "time", ranks=2, layouts=layout,
                               targets=1, lock_time="10ms").times[1]
        for size, layout, asked in ((KIB, SMALL_ON_MDT, 0), (KIB, "-c 1", 1),
                                    (MIB, "-E 1M -E eof -C 3", 1),
                                    (2 * MIB, "-E 1M -E eof -C 3", 4)):
            self.assertEqual(round(stat(size, layout) / 10e-3), asked)

    def test_the_rest_goes_to_the_targets(self):
        run = self.filled(2 * MIB, SMALL_ON_MDT)
        self.assertEqual(written(run, unit=KIB)[:3], [960, 1024, 0])
        self.assertEqual(run.used["/"]["data_on_mdt"]["bytes_written"], 64 * KIB)

    def test_the_lock_comes_with_the_open(self):
        times = [self.lustre("open:f", "time", write(4 * KIB, 1), "time", layouts=layout,
                             lock_time="1ms", create_time="2ms").times[1]
                 for layout in ("-c 1", SMALL_ON_MDT)]
        self.assert_close(times[0] - times[1], 1e-3, 0.01)

    def test_an_open_takes_no_lock_from_another_node(self):
        def revoked(*steps):
            run = self.lustre("only:0", "open:f", write(KIB, 1), "all", "time", "only:1", "open:f",
                              *steps, "all", "time", ranks=2, layouts=SMALL_ON_MDT)
            return run.used["/"]["data_on_mdt"]["lock_revocations"]
        self.assertEqual((revoked(), revoked(read(KIB, 1, first=0))), (0, 1))

    def test_all_files_share_the_servers_bandwidth(self):
        for layout, devices in (("-c 1", 8), ("-E 1M -L mdt -E eof", 1)):
            run = self.lustre("open:f%", "time", write(MIB, 1, first=0), "sync", "time", ranks=8,
                              layouts=layout, target_bandwidth="1MBps")
            self.assert_close(run.times[1], 8 * MIB / devices / 1e6, 0.01)

    def test_it_is_flash_among_disks(self):
        times = [self.lustre("open:f", write(4 * KIB, 1), "time", "sync", "time", medium=medium,
                             layouts=SMALL_ON_MDT).times[1] for medium in ("flash", "disk")]
        self.assert_close(times[1], times[0])

    def test_the_server_limits_the_component(self):
        self.assertEqual(self.text("-E 4M -L mdt -E eof"), "-E 1M -L mdt -E eof -c 1 -S 1M")
        self.assertEqual(self.text(SMALL_ON_MDT, mdt_stripe_limit=0), "-E eof -c 2 -S 1M")


class Lfs(Layouts):
    def shell(self, text, *options, kind="lustre", ok=True):
        program = shlex.quote(str(harness.program("storage_script")))
        run = self.farside("run", "-n", 1, "--summary", "s.json", "--set", f"fs.type={kind}",
                           "--set", "compute.mode=off", *options, "sh", "-ec",
                           text.replace("APP", program), ok=ok)
        run.summary = json.loads((self.folder / "s.json").read_text()) if ok else None
        return run

    def test_later_programs_get_the_layout(self):
        for options in ((), ("--set", "io.data=discard")):
            run = self.shell("mkdir -p 'a;b'; APP 'open:a;b/f'\n"
                             "lfs setstripe -c 4 -S 2m 'a;b' out\n"
                             "cd out/deep; APP open:f 'open:../../a;b/g' open:../../h\n"
                             "rm f",
                             "--set", "fs.layouts=-c 2", *options)
            self.assertEqual(layouts(run.summary), {"-c 2 -S 1M": 2, "-c 4 -S 2M": 2})

    def test_a_new_name_becomes_a_file(self):
        run = self.shell("lfs setstripe -c 3 f; test -f f; APP open:f open:g")
        self.assertEqual(layouts(run.summary), {"-c 3 -S 1M": 1, "-c 1 -S 1M": 1})
        self.assertIn("has a layout already", self.shell("lfs setstripe -c 3 f", ok=False).stderr)

    def test_getstripe(self):
        run = self.shell(f"lfs setstripe -c -1 out; lfs setstripe {SMALL_ON_MDT} outer\n"
                         "lfs getstripe -c out/deep .; lfs getstripe -d outer; APP")
        self.assertEqual(run.stdout, "16\n1\nouter\n"
                         "start: 0 end: 65536 stripe_count: 0 stripe_size: 65536 pattern: mdt\n"
                         "start: 65536 end: EOF stripe_count: 2 stripe_size: 1048576 "
                         "pattern: raid0\n")

    def test_a_replay_has_them_wherever_it_runs(self):
        run = self.shell(f"lfs setstripe {PROGRESSIVE} out; APP open:out/f {write(MIB, 9)} sync",
                         "--trace", "t.trace")
        self.assertEqual(layouts(run.summary), {"-E 1M -c 1 -S 1M -E 5M -c 2 -S 1M "
                                                "-E eof -c 4 -S 2M": 1})
        self.assert_replays(run, "outer")

    def test_the_users_stripes_still_replace_the_platforms_default(self):
        self.write("p.xml", PLATFORM.format(zones='<prop id="fs.layouts" value="-c 5"/>'))
        for options, count in (((), 5), (("--set", "fs.stripe_count=2"), 2)):
            run = self.shell("lfs setstripe -c 3 out; APP open:f open:out/f", "--platform", "p.xml",
                             *options)
            self.assertEqual(layouts(run.summary), {f"-c {count} -S 1M": 1, "-c 3 -S 1M": 1})

    def test_mistakes_fail(self):
        for words, told in {"setstripe -S 100k out": "multiple of 64K", "setstripe -c 2": "name a",
                            "setstripe -i 16 out": "no target 16", "getstripe no": "No such file",
                            "setstripe -c 2 no/such": "No such file"}.items():
            self.assertIn(told, self.shell(f"lfs {words}; APP", ok=False).stderr)
        alone = self.farside("lfs", "getstripe", ".", ok=False)
        self.assertIn("use --set fs.layouts", alone.stderr)

    def test_only_lustre_has_it(self):
        for kind, is_there in (("lustre", True), ("gpfs", False)):
            found = self.shell("command -v lfs || :; APP", kind=kind).stdout
            self.assertEqual(found.endswith("/lustre/lfs\n"), is_there)


if __name__ == "__main__":
    harness.main()
