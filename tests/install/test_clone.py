"""What is committed is enough to build and install, and the result needs no source tree."""

import os
import shutil
import unittest

import harness
from installed import Case


@unittest.skipUnless(os.environ.get("FARSIDE_HEAVY_TESTS"), "only tools/test --all builds a clone")
@unittest.skipUnless((harness.SOURCE / ".git").exists(), "the source is not a git checkout")
class Clone(Case):
    def test_install_from_a_clone(self):
        clone, prefix = self.folder / "a clone", self.folder / "prefix"
        self.execute("git", "clone", "--depth=1", harness.SOURCE.as_uri(), clone)
        # With no optimisation, which is quickest.
        self.execute("cmake", "-S", clone, "-B", clone / "build", "-DCMAKE_BUILD_TYPE=None")
        self.execute("cmake", "--build", clone / "build", "--parallel", 2, timeout=540)
        self.execute("cmake", "--install", clone / "build", "--prefix", prefix)
        shutil.rmtree(clone)
        self.check_main_job(prefix, prefix / "bin")


if __name__ == "__main__":
    harness.main()
