"""Runs storage_script, one rank to a node, on a network that is never the limit."""

import os

import harness

KIB, MIB = 2**10, 2**20
REQUEST, COMMIT = 5e-6, 1.5e-3  # what they cost on flash, the default medium

PLATFORM = """<?xml version="1.0"?>
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="nodes" prefix="node-" suffix="" radical="0-63" speed="1Gf" core="8"
             bw="100GBps" lat="1us" sharing_policy="SPLITDUPLEX"/>
    {zones}
  </zone>
</platform>
"""


def zone(name, **properties):
    props = "".join(f'<prop id="fs.{key}" value="{value}"/>' for key, value in properties.items())
    return f'<zone id="{name}" routing="None">{props}</zone>'


def write(size, count, first=None, stride=None, op="write"):
    """By default each rank has a part of the file to itself, and goes through it in order."""
    return f"{op}:{size}:{count}:{size * count if first is None else first}:{stride or size}"


def read(*pattern, **named):
    return write(*pattern, **named, op="read")


def turns(count, call, path="file"):
    """Two ranks make the call in turn."""
    steps = [step for turn in range(count) for step in (f"only:{turn % 2}", call, "time")]
    return [f"open:{path}", *steps]


class Case(harness.Case):
    def existing(self, name, size):
        os.truncate(self.write(name, ""), size)

    def script(self, *steps, ranks=1, per_node=1, zones="", platform=None, options=(), ok=True,
               name="storage_script", **fs):
        """The result has the `times` that were printed, and `used`: the summary by mount."""
        platform = platform or self.write("platform.xml", PLATFORM.format(zones=zones))
        settings = {"io.data": "discard", **{f"fs.{key}": value for key, value in fs.items()}}
        options = ["--platform", platform, "--ranks-per-node", per_node, *options]
        run = self.simulate(name, *steps, ranks=ranks, settings=settings, options=options, ok=ok)
        lines = [line.split() for line in run.stdout.splitlines()]
        run.times = [float(line[1]) for line in lines if line[0] == "time"]
        if ok:
            run.used = {used["mount"]: used for used in run.summary["file_systems"]}
        return run
