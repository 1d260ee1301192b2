"""Runs Farside's commands, and real MPICH beside them, each test in a folder of its own."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FARSIDE_BUILD", SOURCE / "build")).resolve()
SHARED = SOURCE.parent / "shared"
SKIPPED = 77
# If it is set, `simulate` gives it as rank.isolation. Runs that are large stay with fibers.
ISOLATION = os.environ.get("FARSIDE_TEST_ISOLATION", "")
MOST_PROCESSES = 512
# Open MPI brings plugins with which the hwloc of any MPI would call on X servers for their GPUs.
NO_DISPLAYS = {"HWLOC_COMPONENTS": "-gl,-opencl"}
# For hand arithmetic: messages cost only latency and bandwidth, and a node has round figures.
PLAIN = {
    "network.envelope": 0,
    "network.message_rate": 0,
    "network.send_overhead": 0,
    "network.receive_overhead": 0,
    "p2p.eager_limit": "64KiB",
    "p2p.fetch_time": 0,
    "p2p.fetch_rate": 0,
    "p2p.buffer_bandwidth": "unlimited",
    "p2p.handshake_time": 0,
    "p2p.node_handshake_time": 0,
    "p2p.node_buffer_bandwidth": "unlimited",
    "p2p.match_time": 0,
    "node.latency": "100ns",
    "node.cross_socket_latency": "100ns",
    "node.copy_bandwidth": "10GBps",
    "node.cache_size": 0,
    "node.memory_bandwidth": "unlimited",
    "node.cross_socket_bandwidth": "unlimited",
}


def program(name):
    """The path of a program built by farside_mpi_programs."""
    return BUILD / "tests" / "programs" / name


def command(name):
    return BUILD / "bin" / name


def set_options(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def isolation_for(ranks):
    chosen = ISOLATION if int(ranks) <= MOST_PROCESSES else "fiber"
    return {"rank.isolation": chosen} if ISOLATION else {}


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="farside-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        return path

    def execute(self, *words, ok=True, env=None, stdin="", timeout=240):
        """Runs a command, which must succeed if ok is True and fail if it is False."""
        result = subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
        )
        if ok is not None:
            told = f"{result.args} gave {result.returncode}\n{result.stdout}\n{result.stderr}"
            self.assertEqual(result.returncode == 0, ok, told)
        return result

    def farside(self, *words, **how):
        return self.execute(command("farside"), *words, **how)

    def simulate(self, name, *arguments, ranks=2, options=(), settings=None, **how):
        """`farside run` with compute.mode=off. The result's `summary` is the JSON summary."""
        summary = self.folder / "summary.json"
        summary.unlink(missing_ok=True)
        chosen = set_options({"compute.mode": "off", **isolation_for(ranks), **(settings or {})})
        words = ["run", "-n", ranks, "--summary", summary, *chosen, *options]
        result = self.farside(*words, program(name), *arguments, **how)
        result.summary = json.loads(summary.read_text()) if summary.exists() else None
        return result

    def replayed(self, records, ranks, platform, per_node, settings):
        """The microseconds that the records of a text trace take."""
        self.write("t.txt", f"farside-trace 1\nranks {ranks}\n{records}\n")
        self.farside("replay", "t.txt", "--summary", "s.json", "--platform", platform,
                     "--ranks-per-node", per_node, *set_options(settings))
        return json.loads((self.folder / "s.json").read_text())["predicted_seconds"] * 1e6

    def mpich(self, name, *arguments, ranks=2, env=None, **how):
        """The same program on real MPICH, whose UCX misplaces data with its cache on."""
        env = {"UCX_RCACHE_ENABLE": "n", "UCX_TLS": "self,sm", **NO_DISPLAYS, **(env or {})}
        launcher = ["mpiexec.mpich", "-hosts", "127.0.0.1", "-n", ranks]
        return self.execute(*launcher, program(name), *arguments, env=env, **how)

    def openmpi(self, *words, ranks, parameters=None):
        """A command on real Open MPI, kept to this machine and the test's folder."""
        chosen = {"plm": "isolated", "oob_tcp_if_include": "lo", "btl": "self,vader", "pml": "ob1",
                  "btl_vader_single_copy_mechanism": "none", "mpi_yield_when_idle": 1, "osc": "sm",
                  "orte_tmpdir_base": self.folder, "btl_vader_backing_directory": self.folder,
                  **(parameters or {})}
        env = {f"OMPI_MCA_{key}": str(value) for key, value in chosen.items()}
        return self.execute("mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to",
                            "none", "-n", ranks, *words, env={**env, **NO_DISPLAYS})

    def assert_close(self, actual, expected, tolerance=1e-6):
        """Equal to within a fraction of the expected value."""
        self.assertAlmostEqual(actual, expected, delta=abs(expected) * tolerance)


def main():
    """Runs the file's tests. CTest shows the file as skipped if all of them were."""
    result = unittest.main(exit=False).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(SKIPPED if len(result.skipped) >= result.testsRun else 0)
