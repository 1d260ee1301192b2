"""The programs and commands of a script use the same file systems, in turn or side by side.

A target takes 1 s for each 10^6 bytes, unless a test says otherwise.
"""

import json
import random

import harness

MB = 10**6
MIB = 2**20
PAUSE = harness.program("process_pause")
LUSTRE = {"fs.type": "lustre", "fs.targets": 1}
BUFFERED = """<platform version="4.1"><zone id="all" routing="Full">
<cluster id="c" prefix="n" suffix="" radical="0-3" speed="1Gf" bw="10GBps" lat="1us"/>
<zone id="flash" routing="None"><prop id="fs.mount" value="/flash"/>
  <prop id="fs.type" value="burst_buffer"/><prop id="fs.targets" value="1"/>
  <prop id="fs.target_capacity" value="64MiB"/><prop id="fs.drain_to" value="/slow"/></zone>
<zone id="slow" routing="None"><prop id="fs.mount" value="/slow"/>
  <prop id="fs.target_bandwidth" value="1MBps"/></zone></zone></platform>"""


def program(*calls):
    return f"{harness.program('storage_script')} {' '.join(calls)}"


def moving(how, name, count, size=MB):
    return f"open:{name} {how}:{size}:{count}:0:{size} close"


def dd(name, count):
    return f"dd if=/dev/zero of={name} bs={MB} count={count} status=none"


class Storage(harness.Case):
    def whole(self, script, settings=None, *options):
        chosen = {"compute.mode": "off", "fs.target_bandwidth": "1MBps", **(settings or {})}
        chosen = {key: value for key, value in chosen.items() if value is not None}
        self.last = self.farside("run", *harness.set_options(chosen), "--summary", "s.json",
                                 *options, "sh", "-c", script, timeout=60)
        whole = json.loads((self.folder / "s.json").read_text())
        self.parts = [each["predicted_seconds"] for each in whole.get("programs", [])]
        return whole

    def assert_seconds(self, actual, expected, delta=0.05):
        self.assertAlmostEqual(actual, expected, delta=delta)

    def test_what_is_unwritten_slows_the_next_program(self):
        """The node may hold 8 MB. So of 2 x 8, the second 8 go at the target's rate."""
        settings = {**LUSTRE, "fs.dirty_limit": 8 * MB, "fs.rpc_size": "128KiB",
                    "fs.rpcs_in_flight": 1}
        for first in program(moving("write", "a", 8)), f"{PAUSE} 0; {dd('a', 8)}":
            for gap in 0, 3:
                with self.subTest(first, gap=gap):
                    whole = self.whole(f"rm -f a b; {first}; {PAUSE} {gap}; "
                                       + program(moving("write", "b", 8)), settings)
                    self.assert_seconds(self.parts[-1], 8 - gap, 0.3)
                    self.assert_seconds(whole["durable_seconds"], 16)
                    (system,) = whole["file_systems"]
                    self.assertEqual(system["bytes_written"] + whole["unwritten_bytes"], 16 * MB)
                    self.assertEqual(system["unwritten_bytes"], whole["unwritten_bytes"])

    def test_a_sync_waits_for_what_a_program_has_left(self):
        for size in 3, 40:  # at the target already, and mostly still in the node
            whole = self.whole(f"{program(moving('write', 'a', size))}; sync; {PAUSE} 1", LUSTRE)
            self.assert_seconds(whole["predicted_seconds"], size + 1, 0.1)
            self.assertEqual(whole["unwritten_bytes"], 0)
            (self.folder / "a").unlink()

    def test_what_is_removed_is_not_written(self):
        """Eight requests of 1 MiB are under way, and cannot be called back."""
        settings = {**LUSTRE, "fs.rpc_size": "1MiB"}
        for remove in "rm a", program("unlink:a"):
            whole = self.whole(f"{program(moving('write', 'a', 40))}; {remove}; {PAUSE} 0",
                               settings)
            self.assert_seconds(whole["durable_seconds"], 8 * MIB / MB)

    def test_files_go_to_the_targets_in_turn(self):
        first, second = (program(moving("write", name, 8)) for name in "ab")
        for script in f"{first}; {second}", f"{first} & {second}; wait":
            whole = self.whole(f"rm -f a b; {script}", {"fs.type": "lustre"})
            self.assert_seconds(whole["durable_seconds"], 8)

    def test_a_restart_reads_from_the_nodes_cache(self):
        write = program(f"only:0 open:a write:{MB}:4:0:{MB} sync close")
        for reader, seconds in (0, 0), (1, 4):
            read = program(f"only:{reader}", moving("read", "b", 4))
            self.whole(f"rm -f a; {write}; mv a b; {read}", LUSTRE, "-n", 2, "--ranks-per-node", 1)
            self.assert_seconds(self.parts[1], seconds)

    def test_commands_and_programs_share_the_cache(self):
        (self.folder / "old").write_bytes(bytes(4 * MB))
        whole = self.whole(f"cat old >/dev/null; {program(moving('read', 'old', 4))}; "
                           f"{program(moving('write', 'new', 2))}; cat new >/dev/null", LUSTRE)
        self.assert_seconds(whole["predicted_seconds"], 4)

    def test_another_nodes_write_takes_the_cached_data_away(self):
        def on(rank, how):
            return program(f"only:{rank} open:a {how}:{MB}:2:0:{MB} sync close")
        for kind in "lustre", "gpfs", "nfs":
            self.whole(f"rm -f a; {on(0, 'write')}; {on(1, 'write')}; {on(0, 'read')}",
                       {"fs.type": kind, "fs.targets": 1, "fs.target_cache": 0},
                       "-n", 2, "--ranks-per-node", 1)
            self.assert_seconds(self.parts[2], 2)

    def test_room_stays_taken_until_it_is_freed(self):
        first, second = (program(moving("write", name, 3)) for name in "ab")
        settings = {"fs.target_capacity": 5 * MB}
        self.whole(f"{first}; {second}", settings)
        self.assertEqual(self.last.stdout, "full after 2\n")
        self.whole(f"rm a b; {first}; rm a; {second}", settings)
        self.assertEqual(self.last.stdout, "")

    def test_a_burst_buffer_keeps_its_files_and_goes_on_draining(self):
        self.write("p.xml", BUFFERED)
        whole = self.whole(f"{program(moving('write', 'a', 50, MIB))}; {PAUSE} 10; "
                           + program(moving("read", "a", 50, MIB)),
                           {"fs.target_bandwidth": None}, "--platform", "p.xml")
        self.assertLess(self.parts[2], 0.1)
        self.assert_seconds(whole["durable_seconds"], 50 * MIB / MB, 0.1)

    def test_programs_in_turn_take_what_one_takes_for_all_their_calls(self):
        draw = random.Random(15)
        layouts = {"fs.type": "lustre", "fs.layouts": "-E 1M -L mdt -E 4M -c 2 -E eof -c 4"}
        for settings in [{"fs.type": kind} for kind in ("lustre", "gpfs", "beegfs", "nfs", "local")
                         ] + [layouts]:
            phases = [f"only:{rank} {moving('write', name, 8, MIB)}"
                      for rank, name in enumerate("ab")]
            for _ in range(5):
                rank, how = draw.randint(0, 1), draw.choice(["read", "write"])
                name = "ab"[rank if settings["fs.type"] == "local" else draw.randint(0, 1)]
                phases.append(f"only:{rank} sleep:1000 open:{name} "
                              f"{how}:{MIB}:{draw.randint(1, 4)}:{4 * MIB}:{MIB} "
                              + draw.choice(["", "sync "]) + "close")
            times = []
            for script in program(" time ".join(phases)), "; ".join(map(program, phases)):
                self.execute("sh", "-c", "rm -f a b")
                times.append(self.whole(script, settings, "-n", 2, "--ranks-per-node", 1))
            with self.subTest(**settings):
                for key in "predicted_seconds", "durable_seconds":
                    self.assert_close(times[1][key], times[0][key], 0.005)

    def test_programs_side_by_side_share_a_target(self):
        first, second = program(moving("write", "a", 4)), program(moving("write", "b", 2))
        whole = self.whole(f"{first} & {second}; wait")
        self.assertEqual([round(each) for each in self.parts], [4, 6])
        self.assert_seconds(whole["predicted_seconds"], 6)
        self.whole(f"{program('sleep:5000000', moving('write', 'a', 4))} & {second}; wait")
        self.assertEqual([round(each) for each in self.parts], [2, 9])

    def test_one_that_begins_later_slows_one_that_has_begun(self):
        long = program(moving("write", "a", 10))
        for later in program(moving("write", "b", 3)), dd("b", 3):
            self.whole(f"{long} & {PAUSE} 2.5; {later}; wait")
            self.assert_seconds(self.parts[-1], 13)

    def test_a_command_and_a_program_share_a_target(self):
        whole = self.whole(f"{dd('b', 6)} & {program(moving('write', 'a', 2))}; wait; {PAUSE} 0")
        self.assert_seconds(self.parts[0], 3.5, 0.55)
        self.assert_seconds(whole["predicted_seconds"], 8)

    def test_programs_side_by_side_share_a_metadata_server(self):
        def creating(prefix):
            return program(*(f"open:{prefix}{number} close" for number in range(10)))
        for threads, seconds in (1, 2), (2, 1):
            whole = self.whole(f"{creating(f'a{threads}')} & {creating(f'b{threads}')}; wait",
                               {"fs.create_time": "100ms", "fs.metadata_threads": threads})
            self.assert_seconds(whole["predicted_seconds"], seconds)

    def test_runs_that_contend_repeat(self):
        writers = " & ".join(program(moving("write", name, 50, size))
                             for name, size in (("a", 7000), ("b", 11000), ("c", 11000)))
        script = f"{writers} & sleep 0.1; {dd('d', 1)}; wait; rm a b c d"
        self.assertEqual(len({(self.whole(script)["predicted_seconds"], *self.parts)
                              for _ in range(4)}), 1)

    def test_a_program_takes_the_same_in_a_pipeline(self):
        """Its output is logged when the script's clock is behind its own."""
        writer = program("open:a", *[f"write:{MB}:1:0:0 time"] * 50)
        self.whole(f"{writer}; {PAUSE} 0")
        alone = self.parts[0]
        self.whole(f"rm a; {writer} | tee log; {PAUSE} 0")
        self.assertEqual(self.parts[0], alone)

    def test_the_size_of_files_may_be_limited(self):
        self.execute("prlimit", "--fsize=100000", harness.command("farside"), "run", "sh", "-c",
                     f"{PAUSE} 1; {PAUSE} 1")

    def test_a_program_is_stopped_at_its_simulated_time(self):
        whole = self.whole(f"{PAUSE} 100 & sleep 2; kill $!; wait; {PAUSE} 1")
        self.assertEqual(whole["outcome"], "interrupted")
        self.assert_seconds(self.parts[0], 2, 0.001)


harness.main()
