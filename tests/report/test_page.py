"""The HTML report, in headless Chromium."""

import html
import json
import os
import re
import shutil
import unittest

import harness

NASTY = "<script>window.hacked=1<\\x2fscript><img src=x onerror=hacked=1>.dat"
BEFORE = """<script>
const errors = [];
addEventListener('error', (e) => errors.push(e.message));
</script>"""
AFTER = """<script>
const sections = [...document.querySelectorAll('section')];
const part = sections.find((s) => s.innerText.startsWith('Timeline'));
const [canvas, shown] = [part.querySelector('canvas'), part.querySelector('output')];
const views = [], note = () => views.push([shown.textContent, canvas.toDataURL()]);
const box = canvas.getBoundingClientRect(), at = {clientX: box.left + 300, clientY: box.top + 2};
note();
part.querySelector('button').click();
note();
canvas.dispatchEvent(new WheelEvent('wheel', {deltaY: -1, ...at}));
note();
part.querySelectorAll('button')[2].click();
note();
canvas.dispatchEvent(new PointerEvent('pointermove', at));
const text = document.body.innerText + [...document.querySelectorAll('option')].map((o) => o.text);
const found = {errors, views, text, hacked: !!window.hacked, images: document.images.length};
document.body.textContent = 'FOUND' + JSON.stringify(found) + 'END';
</script>"""
QUIET = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --enable-logging=stderr --window-size=1200,900"""


@unittest.skipUnless(shutil.which("chromium"), "Chromium is not installed")
class Page(harness.Case):
    def look_at(self, name):
        page = (self.folder / name).read_text()
        self.assertNotRegex(page, r"https?://")
        probed = self.write("probed.html", page.replace("<body>", "<body>" + BEFORE) + AFTER)
        flags = QUIET.split() + ["--no-sandbox"] * (os.geteuid() == 0)
        profile = f"--user-data-dir={self.folder}/profile"
        result = self.execute("chromium", *flags, profile, "--dump-dom", probed.as_uri())
        self.assertNotIn(":CONSOLE", result.stderr)
        found = json.loads(html.unescape(re.search(r"FOUND({.*})END", result.stdout)[1]))
        self.assertEqual((found["errors"], found["hacked"], found["images"]), ([], False, 0))
        return found

    def checkpoint(self, *options):
        settings = {"fs.type": "lustre", "io.data": "discard"}
        options = ["--ranks-per-node", 4, *options]
        return self.simulate("heat", 256, 2, NASTY, ranks=16, options=options, settings=settings)

    def test_it_answers_zooms_and_keeps_names_as_text(self):
        self.checkpoint("--report", "run.html")
        found = self.look_at("run.html")
        for words in ("bound by", "Next thing to try", "heat.c:", f"Write to {NASTY}", "rank 0: "):
            self.assertIn(words, found["text"])
        whole, closer, closest, again = found["views"]
        self.assertEqual(whole, again)
        for part in (0, 1):
            self.assertEqual(len({whole[part], closer[part], closest[part]}), 3)

    def test_a_trace_and_a_report_side_by_side(self):
        slow = self.checkpoint("--trace", "run.trace").summary["predicted_seconds"]
        faster = ["--set", "fs.stripe_count=4", "--summary", "fast.json"]
        self.farside("report", "run.trace", *faster, "-o", "fast.html")
        fast = json.loads((self.folder / "fast.json").read_text())["predicted_seconds"]
        self.farside("report", "run.trace", "fast.html", "-o", "both.html")
        self.assertIn(f"is {slow / fast:.2f} times as fast as", self.look_at("both.html")["text"])

    def test_a_failed_run_has_a_report(self):
        options = ["--report", "run.html"]
        self.simulate("workloads", "tile", 4, "no/such.dat", options=options, ok=False)
        self.assertIn("MPI_Abort with error code 2", self.look_at("run.html")["text"])

    def report_of(self, name, *records, options=(), ok=True):
        self.write("t.txt", "\n".join(["farside-trace 1", "ranks 1", *records, ""]))
        self.farside("report", "t.txt", *options, "-o", name, ok=ok)

    def compare(self, first, second):
        self.farside("report", first, second, "-o", "both.html")
        return self.look_at("both.html")["text"]

    def test_a_run_that_did_not_finish_is_not_compared_or_advised(self):
        self.report_of("whole.html", "* compute time=1s")
        self.report_of("stuck.html", "* compute time=1ms", "* MPI_Recv", ok=False)
        text = self.compare("whole.html", "stuck.html")
        self.assertIn("cannot be compared: the second did not end well (deadlock)", text)
        self.assertNotIn("times as", text)
        self.assertEqual(text.count("Try more ranks"), 1)

        self.report_of("part.html", "outcome interrupted", "* compute time=1ms")
        self.assertIn("cannot be compared: the first did not end well (as recorded: interrupted)",
                      self.compare("part.html", "whole.html"))

    def test_durable_times(self):
        write = ["* posix_open path=f file=3 flags=1", "* posix_write file=3 bytes=1e8"]
        for name, bandwidth in (("slow.html", "1MBps"), ("fast.html", "10MBps")):
            settings = {"fs.type": "lustre", "fs.target_bandwidth": bandwidth}
            self.report_of(name, *write, options=harness.set_options(settings))
        text = self.compare("slow.html", "fast.html")
        self.assertIn("Durable after 100 s. The run ends with 95.37 MiB in the nodes' caches", text)
        self.assertIn("Until its data is durable, it is 10.00 times as fast as the first", text)

        stored = re.sub(r'"(durable_seconds|undrained_bytes)"', '"other"',
                        (self.folder / "slow.html").read_text())
        self.write("stored.html", stored)
        text = self.compare("stored.html", "fast.html")
        self.assertIn("takes as long as", text)
        self.assertNotRegex(text, "Until its data|NaN|undefined")


harness.main()
