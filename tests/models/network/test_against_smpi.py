"""With the same --cfg keys, the flow model gives the times of SimGrid's own SMPI."""

import unittest
from pathlib import Path

import harness

SMPICC, SMPIRUN = Path("/usr/bin/smpicc"), Path("/usr/bin/smpirun")
PLATFORM = """<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><zone id="world" routing="Full">
<cluster id="c" prefix="n" suffix="" radical="0-7" speed="1Gf" bw="1GBps" lat="10us"
         bb_bw="2GBps" bb_lat="5us"/>
</zone></platform>
"""
MODELS = {
    "plain": ["network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0"],
    "small window": ["network/model:CM02", "network/TCP-gamma:20000"],
    "fitted factors": ["network/model:SMPI"],
    "constant factors": ["network/model:LV08"],
}


@unittest.skipUnless(SMPICC.exists(), "SimGrid's smpicc is not installed")
class AgainstSmpi(harness.Case):
    def times(self, launcher, program, keys, *more):
        keys = [*keys, "smpi/simulate-computation:no", "smpi/wtime:0"]
        words = ["-np", 8, "-platform", "p.xml", *[f"--cfg={key}" for key in keys], *more]
        lines = self.execute(launcher, *words, program).stdout.splitlines()
        return {name: float(seconds) for name, seconds in map(str.split, lines)}

    def test_ping_pong_and_contended_ring(self):
        self.write("p.xml", PLATFORM)
        self.execute(SMPICC, Path(__file__).with_name("network_patterns.c"), "-o", "for-smpi")
        for model, keys in MODELS.items():
            theirs = self.times(SMPIRUN, "./for-smpi", keys)
            ours = self.times(harness.command("smpirun"), harness.program("network_patterns"),
                              keys, "--set", "network.model=flow")
            self.assertEqual(len(theirs), 6)
            for name, expected in theirs.items():
                with self.subTest(model=model, pattern=name):
                    self.assert_close(ours[name], expected, 0.02)


if __name__ == "__main__":
    harness.main()
