"""Stands in for sbatch, squeue, scancel and scontrol, under whichever name it is run.

The folder MOCK_SLURM holds site.json, which describes the site, and the state of its one job.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

HOME = Path(os.environ["MOCK_SLURM"])
SITE = json.loads((HOME / "site.json").read_text())
RUNNING = HOME / "running"
COMMAND, WORDS = Path(sys.argv[0]).name, sys.argv[1:]


def option(name):
    found = re.search(f"(?m)^--{name}[=\n](.*)", "\n".join(WORDS))
    return found and found[1]


def note(line):
    with open(HOME / "log", "a") as log:
        print(line, file=log)


def sees_job():
    filters = [name for name in os.environ if name.startswith(COMMAND.upper() + "_")]
    return RUNNING.exists() and option("clusters") == SITE.get("cluster") and not filters


def wait_for_a_query():
    deadline = time.monotonic() + 60
    while "squeue" not in (HOME / "log").read_text() and time.monotonic() < deadline:
        time.sleep(0.05)


def run_tasks(tasks):
    if SITE.get("queued"):
        wait_for_a_query()
        time.sleep(0.5)
    for task in tasks:
        if task not in SITE.get("timed_out", []):
            environment = {} if task is None else {"SLURM_ARRAY_TASK_ID": str(task)}
            subprocess.run(["sh", WORDS[-1]], cwd=option("chdir"), env=os.environ | environment)
    RUNNING.unlink()


def sbatch():
    size = int(re.match(r"0-(\d+)", option("array"))[1]) + 1 if option("array") else 0
    note(f"sbatch {size}")
    if size > SITE.get("largest", 1001):
        refusal = SITE.get("refusal", "Invalid job array specification")
        sys.exit(f"sbatch: error: Batch job submission failed: {refusal}")
    print(SITE.get("printed", "42" + (f";{SITE['cluster']}" if "cluster" in SITE else "")),
          flush=True)
    if "printed" in SITE and "42" not in SITE["printed"]:
        return
    RUNNING.touch()
    if not SITE.get("held") and os.fork() == 0:
        for stream in 1, 2:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        run_tasks(range(size) or [None])


def squeue():
    listed = sees_job()
    note("squeue")
    if SITE.get("held"):
        os.kill(os.getppid(), signal.SIGINT)
    if SITE.get("silent"):
        sys.exit("slurm_load_jobs error: Socket timed out on send/recv operation")
    if option("clusters"):
        print(f"CLUSTER: {option('clusters')}")
    if listed:
        print("42_[0-3]")


def scancel():
    if sees_job() and "42" in WORDS:
        RUNNING.unlink()


def scontrol():
    print(SITE.get("configuration", "MaxArraySize            = 1001"))


globals()[COMMAND]()
