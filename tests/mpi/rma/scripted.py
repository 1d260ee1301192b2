"""Runs rma_script on a machine whose times are easy to work out by hand."""

import harness

# A message between nodes crosses two links: 2,000 ns, and 1 ns for each byte.
PLATFORM = """<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="all" prefix="node-" suffix="" radical="0-7" speed="1Gf" core="4"
             bw="1GBps" lat="1us"/>
  </zone>
</platform>
"""
NOCHECK, NOPRECEDE, NOSUCCEED = 1024, 8192, 16384
WINDOW = 1 << 20


class Case(harness.Case):
    settings = {}

    def play(self, *scripts, window="allocate", ranks=2, per_node=1, options=(), ok=True, **rma):
        """Keywords are rma. settings, or others with __ for the dot."""
        chosen = {k.replace("__", ".") if "__" in k else f"rma.{k}": v for k, v in rma.items()}
        where = ["--platform", self.write("machine.xml", PLATFORM), "--ranks-per-node", per_node]
        return self.simulate("rma_script", window, *scripts, ranks=ranks, ok=ok,
                             options=[*where, *options], settings={**self.settings, **chosen})

    @staticmethod
    def printed(result, what):
        """The numbers of one kind of line, by rank and then in the order printed."""
        lines = [line.split() for line in result.stdout.splitlines()]
        return [float(n) for _, kind, n in sorted(lines, key=lambda w: int(w[0])) if kind == what]
