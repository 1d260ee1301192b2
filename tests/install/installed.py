"""What an installed Farside must do, however it got there."""

import json
import os
import shutil

import harness

SMPI_NAMES = ["smpicc", "smpicxx", "smpif90", "smpiff", "smpirun"]


class Case(harness.Case):
    def as_user(self, *words):
        """Runs a command with a bare environment, and as nobody if the tests run as root."""
        drop = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        bare = ["env", "-i", "-C", "work", "PATH=/usr/bin:/bin"]
        return self.execute(*(drop if os.geteuid() == 0 else []), *bare, *words)

    def check_main_job(self, prefix, smpi_folder):
        work = self.folder / "work"
        work.mkdir()
        work.chmod(0o777)
        self.folder.chmod(0o755)
        shutil.copy(prefix / "share/doc/farside/examples/heat.c", work)
        farside = prefix / "bin/farside"
        options = ["--set", "compute.mode=off", "--set", "network.model=flow"]
        platform = "fat-tree-lustre"

        self.as_user("mpicc.mpich", "-o", "heat", "heat.c")
        self.as_user(farside, "run", "-n", 16, "--platform", platform, *options,
                     "--summary", "run.json", "./heat", 8, 2, "run.dat")
        self.as_user(smpi_folder / "smpicc", "--check", "-o", "smpi-heat", "heat.c")
        self.as_user(smpi_folder / "smpirun", "-np", 16, "-platform", platform, "./smpi-heat",
                     8, 2, "smpi.dat")
        self.as_user("UCX_RCACHE_ENABLE=n", "UCX_TLS=self,sm", farside, "record", "-o",
                     "real.trace", "--", "mpiexec.mpich", "-hosts", "127.0.0.1", "-n", 1,
                     "./heat", 8, 2)
        self.as_user(farside, "report", "real.trace", "-o", "real.html")

        self.assertEqual(json.loads((work / "run.json").read_text())["outcome"], "ok")
        self.assertEqual((work / "run.dat").stat().st_size, 16 * 8 * 8 * 8)
        self.assertEqual((work / "run.dat").read_bytes(), (work / "smpi.dat").read_bytes())
        self.assertNotEqual((work / "run.dat").stat().st_uid, 0)
        self.assertIn("MPI_File_write", (work / "real.html").read_text())
