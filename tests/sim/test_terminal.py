"""A long run on a terminal."""

import json
import os
import pty
import signal

import harness

PROGRESS = r"farside: at [\d.]+ ?\w*s, [\d.]+ million events/s, [\d.]+ ?MiB of memory\r"


class Terminal(harness.Case):
    def start(self, *words):
        child, terminal = pty.fork()
        if child == 0:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.alarm(120)
            os.chdir(self.folder)
            os.execv(harness.command("farside"), ["farside", *map(str, words)])
        self.addCleanup(os.close, terminal)
        return child, terminal

    def read(self, terminal, until=None):
        shown = b""
        try:
            while not (until and until in shown):
                shown += os.read(terminal, 4096)
        except OSError:  # The run has closed its side.
            pass
        return shown.decode()

    def test_it_shows_progress_and_ctrl_c_leaves_valid_outputs(self):
        self.write("long.txt", "farside-trace 1\nranks 4\n* loop records=2 times=1000000000000\n"
                               "* sleep time=1us\n* MPI_Barrier\n")
        child, terminal = self.start("replay", "--summary", "s.json", "--report", "r.html",
                                     "--trace", "run.trace", "long.txt")
        shown = self.read(terminal, until=b"of memory\r")
        os.write(terminal, b"\x03")
        told = self.read(terminal)
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), 130)
        self.assertRegex(shown, PROGRESS)
        self.assertRegex(told, r"ranks? [\d, -]+: ")
        summary = json.loads((self.folder / "s.json").read_text())
        self.assertEqual(summary["outcome"], "interrupted")
        self.assertIn("</html>", (self.folder / "r.html").read_text())
        replayed = self.farside("replay", "--summary", "again.json", "run.trace", ok=None)
        self.assertIn("the trace goes up to that point", replayed.stderr)
        again = json.loads((self.folder / "again.json").read_text())
        self.assert_close(again["calls"]["MPI_Barrier"]["count"],
                          summary["calls"]["MPI_Barrier"]["count"], 1e-3)


harness.main()
