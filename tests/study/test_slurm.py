"""`farside sweep --runner slurm`, against a real Slurm that listens on loopback only."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import harness

PATH = os.environ["PATH"] + ":/usr/sbin"
HOST = socket.gethostname().split(".")[0]

# NoInAddrAny makes the daemons listen on the address of the host's name, and no other.
CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
MailProg=/bin/true
MaxArraySize=3
NodeName={host} NodeAddr={address} CPUs=4
PartitionName=all Nodes=ALL Default=YES
"""


def own_address():
    try:
        return socket.gethostbyname(socket.gethostname())
    except OSError:
        return ""


def free_ports(address):
    with socket.socket() as first, socket.socket() as second:
        first.bind((address, 0))
        second.bind((address, 0))
        return first.getsockname()[1], second.getsockname()[1]


def installed(*names):
    return all(shutil.which(name, path=PATH) for name in names)


@unittest.skipUnless(installed("slurmctld", "slurmd", "munged", "sbatch"), "Slurm is not installed")
@unittest.skipUnless(own_address().startswith("127."), "the host's name is not on loopback")
class Slurm(harness.Case):
    def start(self, *words):
        daemon = subprocess.Popen(words, env={**os.environ, **self.env}, stdout=subprocess.DEVNULL)
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.terminate)

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline, "Slurm did not get there")
            time.sleep(0.1)

    def ask(self, *words):
        return self.execute(*words, env=self.env, ok=None).stdout

    def setUp(self):
        super().setUp()
        home = tempfile.TemporaryDirectory(prefix="slurm-")
        self.addCleanup(home.cleanup)
        folder, address = Path(home.name), own_address()
        self.env = {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": PATH}
        facts = dict(host=HOST, address=address, user=getpass.getuser(), folder=folder)
        (folder / "slurm.conf").write_text(CONFIGURATION.format(ports=free_ports(address), **facts))
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed", "log")]
        self.start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        self.wait_until((folder / "munge.socket").exists)
        self.start("slurmctld", "-D")
        self.start("slurmd", "-D", "-N", HOST)
        self.wait_until(lambda: "idle" in self.ask("sinfo", "--noheader"))

    def test_slurm_and_local_give_the_same_table(self):
        self.folder = self.folder / "it's $(a) %j folder"
        self.folder.mkdir()
        axes = ["--vary", "ranks=4,8", "--vary", "fs.stripe_count=1,4"]
        lustre = {"fs.type": "lustre", "fs.targets": 4}
        settings = harness.set_options({"compute.mode": "off", **lustre})
        command = ["--", "run", *settings, harness.program("workloads"), "tile", 512]
        local = self.farside("sweep", *axes, "-o", "local.csv", *command)
        words = ["sweep", *axes, "--runner", "slurm", "-o", "slurm.csv"]
        remote = self.farside(*words, *command, env=self.env)
        self.assertIn("submitted 4 points as Slurm job", remote.stderr)
        self.assertIn("4 points share 3 Slurm tasks", remote.stderr)
        self.assertEqual(remote.stdout, local.stdout)
        tables = [(self.folder / name).read_text() for name in ("local.csv", "slurm.csv")]
        self.assertEqual(*tables)
        self.wait_until(lambda: not self.ask("squeue", "--noheader"))

        refused = self.farside(*words, "--slurm-option=-pnone", *command, env=self.env, ok=False)
        self.assertIn("invalid partition", refused.stderr)


harness.main()
