"""Random file calls give the same results in a view as on a real copy of the folder."""

import os
import random
import shutil
import stat
import subprocess

import harness

SEEDS = [int(word) for word in os.environ.get("FARSIDE_SEEDS", "").split()] or range(1, 11)
STEPS = 400
NOBODY = 65534
EXACT = ["--quiet", "--set", "compute.mode=off"]


def plant(root, seed):
    """A tree with files, folders, and both kinds of link. It lies deep, as links may lead up."""
    dice = random.Random(seed)
    root.mkdir(parents=True)
    folders, files = [root], []
    for number in range(30):
        path, kind = dice.choice(folders) / dice.choice("abcde"), dice.randrange(7)
        if os.path.lexists(path):
            continue
        if kind < 3:
            path.mkdir()
            folders.append(path)
        elif kind < 5 or not files:
            path.write_text(f"file {number}")
            files.append(path)
        elif kind == 5:
            os.link(dice.choice(files), path)
        else:
            path.symlink_to(dice.choice(["a", "b/c", "../d", "."]))
    for path in folders[1:] + files:
        os.utime(path, (1000, 1000))


def survey(top, exact):
    """All that is below `top`. With `exact`, also each thing's identity and times."""
    found = {}
    for folder, folders, files in os.walk(top):
        for path in (os.path.join(folder, name) for name in folders + files):
            status = os.lstat(path)
            content = os.readlink(path) if stat.S_ISLNK(status.st_mode) else None
            if stat.S_ISREG(status.st_mode):
                with open(path, "rb") as file:
                    content = file.read()
            marks = (status.st_ino, status.st_nlink, status.st_mtime_ns, status.st_ctime_ns)
            found[os.path.relpath(path, top)] = (status.st_mode, content, marks if exact else ())
    return found


class Random(harness.Case):
    user = None
    maxDiff = None

    def run_in(self, top, *words):
        result = subprocess.run([str(word) for word in words], cwd=top / "1/2/3/4/5/root",
                                capture_output=True, text=True, timeout=120, check=False,
                                user=self.user, env={**os.environ, "TMPDIR": str(self.scratch)})
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def for_each_seed(self, check):
        """Gives `check` the program's words, a fresh tree, what a copy printed, and that copy."""
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        for seed in SEEDS:
            mine, copy = self.folder / f"mine-{seed}", self.folder / f"copy-{seed}"
            for top in mine, copy:
                plant(top / "1/2/3/4/5/root", seed)
            if self.user:
                self.execute("chown", "-h", self.user, self.folder, self.scratch)
                self.execute("chown", "-hR", self.user, mine, copy)
            words = [harness.program("overlay_random"), seed, STEPS]
            with self.subTest(seed=seed):
                check(words, mine, self.run_in(copy, *words, "plain").splitlines(), copy)
                self.assertEqual(os.listdir(self.scratch), [])

    def assert_same_lines(self, found, expected):
        self.assertGreater(len(expected), STEPS / 2)
        for number, (one, other) in enumerate(zip(found, expected)):
            self.assertEqual(one, other, "after\n" + "\n".join(expected[:number][-12:]))
        self.assertEqual(len(found), len(expected))

    def test_a_point_of_a_sweep(self):
        def check(words, mine, expected, _):
            before, table = survey(mine, True), self.folder / f"{mine.name}.csv"
            self.run_in(mine, harness.command("farside"), "sweep", "--keep", "--vary", "ranks=1",
                        "-o", table, "--", "run", *EXACT, *words)
            (log,) = self.folder.glob(f"{table.name}.points/*/stdout")
            self.assert_same_lines(log.read_text().splitlines(), expected)
            self.assertEqual(survey(mine, True), before)

        self.for_each_seed(check)

    def test_each_of_two_nodes_and_what_they_leave(self):
        nodes = ["-n", 2, "--ranks-per-node", 1, "--set", "fs.type=local"]

        def check(words, mine, expected, copy):
            lines = self.run_in(mine, harness.command("farside"), "run", *EXACT, *nodes, *words)
            for rank in "01":
                own = ["0" + line[1:] for line in lines.splitlines() if line[0] == rank]
                self.assert_same_lines(own, expected)
            self.assertEqual(survey(mine, False), survey(copy, False))

        self.for_each_seed(check)


class WithoutPrivileges(Random):
    """Root passes every check of permissions."""

    user = NOBODY

    def setUp(self):
        super().setUp()
        if os.geteuid() != 0:
            self.skipTest("the other tests run without privileges already")
        if subprocess.run([shutil.which("test"), "-x", harness.command("farside")], user=NOBODY,
                          check=False).returncode:
            self.skipTest("only root can reach the build")


harness.main()
