"""What the tests of traces share."""

import json

import harness

FAT_TREE = harness.SOURCE / "examples" / "fat-tree-1024.xml"
FIXTURES = harness.SOURCE / "tests" / "trace" / "fixtures"
ON_TREE = ("--platform", FAT_TREE, "--ranks-per-node", 1)


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        self.reset_files()

    def reset_files(self):
        for name in ("tile.dat", "columns.h5"):
            (self.folder / name).unlink(missing_ok=True)
        self.write("input.dat", "x" * 1000000)

    def trace(self, name, *arguments, options=(), **how):
        """Runs a program into run.trace."""
        self.reset_files()
        return self.simulate(name, *arguments, options=("--trace", "run.trace", *options), **how)

    def replay(self, *words, **how):
        summary = self.folder / "replay.json"
        summary.unlink(missing_ok=True)
        result = self.farside("replay", "--summary", summary, *words, **how)
        result.summary = json.loads(summary.read_text()) if summary.exists() else None
        return result

    def seconds(self, *words):
        return self.replay(*words).summary["predicted_seconds"]

    def text(self, trace="run.trace"):
        self.farside("convert", trace, "--to", "text", "-o", "as.txt")
        return (self.folder / "as.txt").read_text()
