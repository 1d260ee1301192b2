"""The program's own time belongs to the call that follows it."""

import json
import re
from pathlib import Path

import harness


def computing_by_line(summary):
    """In whole milliseconds."""
    lines = summary["critical_path"]["lines"]
    spent = {line["line"]: line["seconds_by_cause"].get("compute", 0) for line in lines}
    return {line: round(seconds * 1000) for line, seconds in spent.items() if seconds > 0.0005}


class Lines(harness.Case):
    def replay(self, trace):
        self.farside("replay", trace, "--summary", "replay.json")
        return json.loads((self.folder / "replay.json").read_text())

    def test_sleeps_live_and_replayed(self):
        source = Path(__file__).with_name("report_pauses.c").read_text().splitlines()
        expected = {f"report_pauses.c:{number}": int(due[1])
                    for number, line in enumerate(source, 1)
                    if (due := re.search(r"/\* due (\d+)", line))}
        expected["the end of the program"] = 64
        run = self.simulate("report_pauses", ranks=3, options=["--trace", "run.trace"])
        self.assertIn("most before the end of the program", run.stderr)
        for summary in (run.summary, self.replay("run.trace")):
            self.assertEqual(computing_by_line(summary), expected)
            lines = summary["critical_path"]["lines"]
            self.assertGreater(min(line["seconds"] for line in lines), 0)
            self.assert_close(sum(line["seconds"] for line in lines), summary["predicted_seconds"])

    def test_computing_in_a_trace(self):
        self.write("t.txt", "\n".join([
            "farside-trace 1", "ranks 2", "* MPI_Barrier site=first", "0 compute time=5ms",
            "1 compute time=7ms", "* MPI_Barrier site=second", "0 compute time=3ms",
            "0 posix_stat path=f site=third", ""]))
        self.assertEqual(computing_by_line(self.replay("t.txt")), {"second": 7, "third": 3})


harness.main()
