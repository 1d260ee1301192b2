"""A full disk, an unwritable path or a kill never puts half a file in place of a good one."""

import harness

TRACE = harness.SOURCE / "tests/trace/fixtures/version-1.trace"
HALO = ["-n", 16, harness.program("workloads"), "halo", 20]
# Each writes the file "out".
WRITERS = [
    ["run", "--summary", "out", *HALO],
    ["run", "--report", "out", *HALO],
    ["run", "--trace", "out", *HALO],
    ["replay", "--accesses", "out", TRACE],
    ["report", "-o", "out", TRACE],
    *(["convert", "-o", "out", "--to", to, TRACE] for to in ("text", "trace", "paje", "perfetto")),
    ["platform", "upgrade", "-o", "out", "ethernet-nfs"],
    ["platform", "show", "--svg", "out", "ethernet-nfs"],
    ["sweep", "-o", "out", "--vary", "fs.type=nfs,local", "--", "replay", TRACE],
]
# A write past the first 64 bytes of a file then fails, as on a full disk.
SMALL_DISK = ["env", "--ignore-signal=XFSZ", "prlimit", "--fsize=64"]


def to(path, words):
    return [path if word == "out" else word for word in words]


class Outputs(harness.Case):
    def test_a_disk_that_fills_keeps_the_old_file(self):
        for words in WRITERS[:-1]:
            with self.subTest(words=words):
                out = self.write("out", "good")
                result = self.execute(*SMALL_DISK, harness.command("farside"), *words, ok=False)
                self.assertRegex(result.stderr, "out.*File too large")
                self.assertEqual((out.read_text(), list(self.folder.iterdir())), ("good", [out]))

    def test_a_full_device_is_an_error(self):
        for words in WRITERS:
            with self.subTest(words=words):
                (self.folder / "full").unlink(missing_ok=True)
                (self.folder / "full").symlink_to("/dev/full")
                result = self.farside(*to("full", words), ok=False)
                self.assertIn("No space left on device", result.stderr)

    def test_a_full_standard_output_is_an_error(self):
        for words in (["settings"], ["platform", "upgrade", "ethernet-nfs"]):
            result = self.execute("sh", "-c", '"$@" >/dev/full', "sh", harness.command("farside"),
                                  *words, ok=False)
            self.assertIn("No space left on device", result.stderr)

    def test_an_unwritable_path_is_found_before_the_run(self):
        (self.folder / "folder").mkdir()
        for words in WRITERS:
            for path in ("missing/out", "folder"):
                with self.subTest(words=words, path=path):
                    result = self.farside(*to(path, words), ok=False)
                    self.assertIn(f"cannot write {path}", result.stderr)
                    self.assertNotIn("predicted", result.stderr)

    def test_a_kill_keeps_the_old_files(self):
        names = ("summary", "report", "trace", "accesses")
        old = [self.write(name, "good") for name in names]
        result = self.farside("run", "-n", 2, *(f"--{name}={name}" for name in names),
                              harness.program("process_faults"), "killed", ok=False)
        self.assertIn("SIGKILL", result.stderr)
        self.assertEqual([path.read_text() for path in old], ["good"] * len(names))


if __name__ == "__main__":
    harness.main()
