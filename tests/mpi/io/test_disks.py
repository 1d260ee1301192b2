"""One file over SimGrid's disks. SMPI has each rank use its own host's, and so does Farside."""

import json

import harness

SHARE = 4 * 2**20
HOST = """<host id="n{0}" speed="1Gf" core="2">
<disk id="d" read_bw="20MBps" write_bw="{1}MBps"><prop id="size" value="9MiB"/></disk></host>"""
ROUTE = '<route src="n{}" dst="n{}"><link_ctn id="wire"/></route>'


class Disks(harness.Case):
    def on_disks(self, way, rounds=1, per_node=1, speeds=(10, 10, 10)):
        hosts = "".join(HOST.format(*each) for each in enumerate(speeds))
        routes = "".join(ROUTE.format(*pair) for pair in ((0, 1), (0, 2), (1, 2)))
        self.write("p.xml", f'<platform version="4.1"><zone id="all" routing="Full">{hosts}<link '
                   f'id="wire" bandwidth="10GBps" latency="1us"/>{routes}</zone></platform>')
        run = self.simulate("io_disks", way, rounds, ranks=3 * per_node, options=[
            "--platform", "p.xml", "--ranks-per-node", per_node, "--trace", "t"])
        self.assertNotIn("warning", run.stderr)
        self.farside("replay", "--summary", "again.json", "t")
        again = json.loads((self.folder / "again.json").read_text())
        self.assertEqual(again["predicted_seconds"], run.summary["predicted_seconds"])
        return [float(word) for word in run.stdout.split()]

    def test_each_node_writes_and_reads_at_its_own_disks_speed(self):
        for way, per_node in ("independent", 1), ("collective", 1), ("independent", 2):
            with self.subTest(way=way, per_node=per_node):
                (self.folder / "file-1").unlink(missing_ok=True)
                writing, reading = self.on_disks(way, per_node=per_node)
                self.assert_close(writing, per_node * SHARE / 10e6, 0.01)
                self.assert_close(reading, per_node * SHARE / 20e6, 0.01)
                self.assertEqual((self.folder / "file-1").read_bytes(),
                                 b"".join(bytes([97 + i]) * SHARE for i in range(3 * per_node)))

    def test_the_slowest_disk_counts(self):
        self.assert_close(self.on_disks("independent", speeds=(10, 10, 2))[0], SHARE / 2e6, 0.01)

    def test_room_is_freed_on_every_disk(self):
        for way in "delete", "truncate", "remove", "replace":
            with self.subTest(way):
                self.assert_close(self.on_disks(way, rounds=4)[0], SHARE / 10e6, 0.01)


harness.main()
