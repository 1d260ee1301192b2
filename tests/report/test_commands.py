"""A command that Farside prints does, in a shell, what the user's own did."""

import html
import json
import os
import re
import shlex

import harness

NAMES = ["my  out.dat", "it's \"$HOME\" `id` *;\\", "two\nlines", "~", "", "caf\udce9 \udcff.dat"]
LUSTRE = harness.set_options({"fs.type": "lustre", "compute.mode": "off"})
WRITE = "* posix_open path=f file=3 flags=1\n* posix_write file=3 bytes=1e8\n* posix_sync file=3\n"
ZONES = """<platform version="4.1"><zone id="world" routing="Full">
  <cluster id="c" prefix="n" suffix="" radical="0-7" speed="1Gf" bw="100GBps" lat="1us"/>
  <zone id="home" routing="None"><prop id="fs.mount" value="/home"/></zone>
  <zone id="my work" routing="None">
    <prop id="fs.mount" value="/work"/><prop id="fs.type" value="lustre"/>
  </zone>
</zone></platform>"""


class Commands(harness.Case):
    def summary_of(self, verb, *words):
        self.farside(verb, "--summary", "s.json", *words)
        return json.loads((self.folder / "s.json").read_text())

    def follow(self, summary):
        """Runs the next step's command in a shell, and gives its summary."""
        farside, verb, rest = summary["next_step"]["command"].split(" ", 2)
        command = f"{farside} {verb} --summary s.json {rest}"
        self.execute("sh", "-c", command, env={"PATH": f"{harness.BUILD}/bin:{os.environ['PATH']}"})
        return json.loads((self.folder / "s.json").read_text())

    def test_it_writes_the_same_file(self):
        for name in filter(None, NAMES):
            command = [harness.program("heat"), 256, 1, name]
            summary = self.summary_of("run", "-n", 4, *LUSTRE, *command)
            (self.folder / name).unlink()
            self.follow(summary)
            (self.folder / name).unlink()
            self.assertEqual(os.listdir(self.folder), ["s.json"])

    def test_it_starts_the_same_script(self):
        (self.folder / "inner").mkdir()
        heat = shlex.quote(str(harness.program("heat")))
        self.write("job", f"cd inner; printf '%s\\0' \"$@\" >words; exec {heat} 512 1")
        summary = self.summary_of("run", "-n", 4, *LUSTRE, "sh", "job", *NAMES)
        (self.folder / "inner" / "words").unlink()
        self.follow(summary)
        words = os.fsdecode((self.folder / "inner" / "words").read_bytes())
        self.assertEqual(words.split("\0")[:-1], NAMES)
        self.assertFalse((self.folder / "heat.dat").exists())

    def test_a_command_too_long_for_the_environment(self):
        self.summary_of("run", harness.program("heat"), 16, 1, "out", *["word " * 10000] * 4)
        self.assertTrue((self.folder / "out").exists())

    def test_a_replay_keeps_its_own_options(self):
        self.write("-a trace", f"farside-trace 1\nranks 1\nset fs.targets=3\n{WRITE}")
        self.write("my hosts", "node-5\n")
        traces = ["./-a trace", "./-a trace"]
        jobs = ["--start", "0", "--start", "1.5ms", "--nodes", "2", "--nodes", "my hosts"]
        self.write("p.xml", ZONES.replace('prefix="n"', 'prefix="node-"'))
        options = ["--fresh", "--platform", "p.xml", "--set", "fs.type=lustre", *jobs, *traces]
        advised = self.follow(self.summary_of("replay", *options))
        self.assertEqual(advised, self.summary_of("replay", "--set=fs.stripe_count=16", *options))

    def test_a_remedy_reaches_the_file_system_that_needs_it(self):
        self.write("p.xml", ZONES)
        self.write("t.txt", f"farside-trace 1\nranks 1\n{WRITE}")
        before = self.summary_of("replay", "--platform", "p.xml", "--set=fs.map=.=/work", "t.txt")
        self.assertEqual(self.follow(before)["file_systems"][0]["targets_used"], 16)

    def test_recorded_options_and_a_sweep_are_quoted(self):
        self.write("my trace", 'farside-trace 1\nranks 1\nset "fs.untimed=/a b"\n* sleep time=1s\n')
        self.assertIn(": --set 'fs.untimed=/a b'", self.farside("replay", "my trace").stderr)
        self.farside("sweep", "--vary", "fs.targets=1", "-o", "o.csv", "--report", "o.html", "--",
                     "replay", "my trace")
        shown = re.search("<code>(.*)</code>", (self.folder / "o.html").read_text())[1]
        self.assertEqual(shlex.split(html.unescape(shown)), ["farside", "replay", "my trace"])


harness.main()
