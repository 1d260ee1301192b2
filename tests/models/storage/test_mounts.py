"""Disks, several file systems on one platform, and bad descriptions of them."""

import harness
from storage_case import COMMIT, MIB, REQUEST, Case, read, write, zone

DISKS = harness.SOURCE / "examples" / "disks-16.xml"
REMOTE = """<?xml version="1.0"?>
<platform version="4.1">
  <zone id="world" routing="Full">
    <host id="client" speed="1Gf"><prop id="remote_disk" value="{remote}"/></host>
    <host id="server" speed="1Gf">
      <disk id="big" read_bw="2GBps" write_bw="1GBps"><prop id="size" value="80MiB"/></disk>
    </host>
    <link id="wire" bandwidth="100MBps" latency="1us"/>
    <route src="client" dst="server"><link_ctn id="wire"/></route>
  </zone>
</platform>
"""
TWO = zone("home", mount="/home", type="nfs") + zone("work", mount="/work", type="lustre")


class Disks(Case):
    def test_a_saturated_disk(self):
        steps = ["open:file", "time", write(4 * MIB, 4), "time", read(4 * MIB, 4), "time"]
        for ranks, per_node in ((1, 1), (16, 16), (64, 16)):
            run = self.script(*steps, ranks=ranks, per_node=per_node, platform=DISKS)
            self.assert_close(run.times[1], per_node * 16 * MIB / 1e9, 1e-3)
            self.assert_close(run.times[2], per_node * 16 * MIB / 2e9, 1e-3)
            self.assertEqual(run.used["/"]["targets"], ranks // per_node)

    def test_a_remote_disk_is_behind_its_link(self):
        platform = self.write("remote.xml", REMOTE.format(remote="/far:big:server"))
        run = self.script("open:file", "time", write(16 * MIB, 6), "time", platform=platform)
        self.assertIn("full after 5", run.stdout)
        self.assert_close(run.times[1], 80 * MIB / 100e6, 0.03)

    def test_a_bad_remote_disk(self):
        for remote, told in (("/far:small:server", 'no disk "small"'), ("big", "MOUNT:DISK:HOST")):
            platform = self.write("remote.xml", REMOTE.format(remote=remote))
            self.assertIn(told, self.script(platform=platform, ok=False).stderr)

    def test_a_type_takes_the_place_of_disks(self):
        run = self.script("open:file", platform=DISKS, type="lustre")
        self.assertEqual(run.used["/"]["type"], "lustre")

    def test_every_node_has_its_own_local_disk(self):
        run = self.script("open:own-%", write(MIB, 128, 0), "sync", "time", ranks=8, per_node=2,
                          type="local")
        self.assert_close(run.times[0], 2 * 128 * (MIB / 1e9 + REQUEST) + COMMIT, 0.01)


class Mounts(Case):
    def written(self, **how):
        (self.folder / "out").mkdir(exist_ok=True)
        (self.folder / "outer").mkdir(exist_ok=True)
        steps = ["open:outer/a", write(MIB, 1), "sync", "open:out/b", write(MIB, 2), "sync"]
        self.last = self.script(*steps, zones=TWO, **how)
        return {mount: used["bytes_written"] // MIB for mount, used in self.last.used.items()}

    def test_folders_are_mapped(self):
        self.assertEqual(self.written(), {"/home": 3})
        self.assertEqual(self.written(map="out=/work"), {"/home": 1, "/work": 2})
        self.assertEqual(self.written(map=f"{self.folder}/out/ = /work/"), {"/home": 1, "/work": 2})
        self.assertEqual(self.written(map=".=/work, out=/home"), {"/work": 1, "/home": 2})

    def test_a_path_chooses_its_mount(self):
        zones = zone("home", mount="/home", type="nfs") + zone("os", mount="/usr", type="gpfs")
        self.assertEqual(list(self.script("stat:/usr/bin", zones=zones).used), ["/usr"])

    def test_settings_change_the_first_file_system_only(self):
        self.written(map="out=/work", targets=3)
        self.assertEqual([used["targets"] for used in self.last.used.values()], [3, 16])
        self.written(map="out=/work", options=["--set", "work:fs.targets=5"])
        self.assertEqual([used["targets"] for used in self.last.used.values()], [1, 5])

    def test_a_setting_leaves_another_zones_own_value(self):
        zones = zone("a", mount="/a", type="nfs") + zone("b", mount="/b", type="gpfs", targets=5)
        run = self.script("open:file", zones=zones, map=".=/b", targets=3, type="lustre")
        self.assertEqual((run.used["/b"]["type"], run.used["/b"]["targets"]), ("gpfs", 5))

    def test_the_notice_comes_only_with_use(self):
        self.assertNotIn("file system", self.script("time", ranks=2).stderr)
        self.assertEqual(self.script("open:a", ranks=2).stderr.count("default file system"), 1)

    def test_bad_settings(self):
        for how, told in (
            ({"zones": TWO, "map": "out=/wrok"}, "the mounts are: /home, /work"),
            ({"zones": TWO + zone("again", mount="/work/")}, 'taken by the file system "work"'),
            ({"zones": TWO, "drain_to": "/nowhere"}, "not the fs.mount of a file system"),
            ({"type": "lustre", "drain_to": "/"}, "does not drain itself"),
            ({"type": "lustre", "slow_targets": "16=0.5"}, "numbered 0 to 15"),
            ({"slow_targets": "0=2"}, "not a fraction"),
            ({"background_load": 30}, "fraction below 1"),
            ({"type": "lustre", "stripe_size": 4}, "is a unit such as MiB missing"),
            ({"stall_interval": 0}, "at least 10us"),
            ({"targets": 10**9}, "at most 65536"),
            ({"mount": "scratch"}, "must begin with /"),
        ):
            self.assertIn(told, self.script(**how, ok=False).stderr)

    def test_settings_without_effect_warn(self):
        self.assertIn("has no stripes", self.script(stripe_count=4).stderr)
        self.assertIn("have 16 stripes", self.script(type="lustre", stripe_count=40).stderr)


if __name__ == "__main__":
    harness.main()
