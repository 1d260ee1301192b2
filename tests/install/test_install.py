"""The build that exists, installed to a prefix and packed for Debian."""

import harness
from installed import SMPI_NAMES, Case


class Install(Case):
    def install(self, prefix, **how):
        self.execute("cmake", "--install", harness.BUILD, "--prefix", prefix, **how)

    def test_a_prefix_can_be_moved(self):
        self.install(self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "moved prefix")
        self.check_main_job(prefix, prefix / "bin")
        for binary in [prefix / "bin/farside", *prefix.glob("lib/farside/**/*.so*")]:
            self.assertNotIn("PATH)", self.execute("readelf", "--dynamic", binary).stdout)

        for page, part in (("farside-run", "--ranks-per-node"), ("smpirun", "-hostfile")):
            manual = self.execute("man", "--warnings", "-l", prefix / f"share/man/man1/{page}.1")
            self.assertEqual(manual.stderr, "")
            self.assertRegex(manual.stdout, f"(?s)SYNOPSIS.*OPTIONS.*{part}.*EXAMPLE")

    def test_system_prefixes_leave_simgrid_s_names_alone(self):
        for prefix in ("/usr", "/usr/local/"):
            self.install(prefix, env={"DESTDIR": str(self.folder)})
            commands = {path.name for path in (self.folder / prefix[1:] / "bin").iterdir()}
            self.assertIn("farside", commands)
            self.assertFalse(commands & set(SMPI_NAMES))

    def test_the_package(self):
        self.execute("cpack", "--config", harness.BUILD / "CPackConfig.cmake", "-B", self.folder)
        package, = self.folder.glob("farside_*.deb")
        depends = self.execute("dpkg-deb", "--field", package, "Depends").stdout
        for name in ("libsimgrid", "libglib2.0", "libxml2", "libhwloc", "libmpich-dev"):
            self.assertIn(name, depends)

        root = self.folder / "root"
        self.execute("dpkg-deb", "--extract", package, root)
        # No other package has files under these names, and the loader searches none of them.
        for path in root.rglob("*"):
            if not path.is_dir():
                self.assertRegex(str(path.relative_to(root)),
                                 r"^usr/(bin|lib|include|share(/doc|/man/man1|/bash.*)?)/farside")
        self.check_main_job(root / "usr", root / "usr/lib/farside/bin")


if __name__ == "__main__":
    harness.main()
