"""The clocks, timers and timeouts of a rank's children and a script's commands are simulated.

Each wait is far longer than a test may take in real time.
"""

import json
import socket
import sys
import threading
import time

import harness

WAITER = harness.program("posix_timeouts")
PAUSE = harness.program("process_pause")
WAYS = ["poll", "ppoll", "select", "epoll", "sigtimedwait", "semaphore", "deadline", "threads",
        "alarm", "interval", "cut_sleep", "timer", "timer_descriptor", "early_answer",
        "ignored_signal"]
OFF = {"compute.mode": "off"}


class Timeouts(harness.Case):
    def child(self, command, settings=None, **how):
        self.last = self.simulate("posix_children", "system", command, ranks=1, settings=settings,
                                  timeout=60, **how)
        return self.last.summary["predicted_seconds"]

    def script(self, command, settings=None):
        self.last = self.farside("run", *harness.set_options({**OFF, **(settings or {})}),
                                 "--summary", "summary.json", "bash", "-c",
                                 f"{PAUSE} 0; {command}; {PAUSE} 0", timeout=60)
        return json.loads((self.folder / "summary.json").read_text())["predicted_seconds"]

    def assert_passed(self, output, seconds, count=1):
        lines = [line.split()[1:] for line in output.splitlines() if line.startswith("passed")]
        self.assertEqual(len(lines), count)
        for fine, day, whole in lines:
            self.assertAlmostEqual(float(fine), seconds, delta=0.01)
            self.assertAlmostEqual(float(day), seconds, delta=0.01)
            self.assertAlmostEqual(float(whole), seconds, delta=1)

    def test_the_kernel_does_what_the_waiter_expects(self):
        for way in WAYS:
            with self.subTest(way):
                self.assertGreater(float(self.execute(WAITER, way, 0.2).stdout.split()[1]), 0.19)

    def test_every_way_to_wait(self):
        every = f"for way in {' '.join(WAYS)}; do {WAITER} $way 1000; done"
        for run in self.child, self.script:
            for settings in {}, {"io.data": "discard"}:
                with self.subTest(run.__name__, **settings):
                    self.assertAlmostEqual(run(every, settings), 1000 * len(WAYS), delta=0.1)
                    self.assert_passed(self.last.stdout, 1000, len(WAYS))

    def test_it_repeats_and_replays(self):
        command = "; ".join(f"{WAITER} {way} 100 & {WAITER} {way} 70; wait" for way in WAYS)
        traces = set()
        for _ in range(2):
            seconds = self.child(command, options=["--trace", "t"])
            traces.add((self.folder / "t").read_bytes())
        self.assertEqual(len(traces), 1)
        self.farside("replay", "--summary", "again.json", "t")
        again = json.loads((self.folder / "again.json").read_text())
        self.assertEqual(again["predicted_seconds"], seconds)

    def test_a_loop_that_reads_the_clock_ends(self):
        for run in self.child, self.script:
            self.assertAlmostEqual(run(f"{WAITER} spinning 0.02"), 0.02, delta=0.003)

    def test_a_child_has_its_ranks_date(self):
        self.child("sleep 86400; date -u +%F")
        self.assertIn("2025-01-02", self.last.stdout)

    def test_a_script_times_its_programs(self):
        self.script(f"TIMEFORMAT=%1R; began=$(date +%s); time {PAUSE} 300; "
                    "echo $SECONDS $(($(date +%s) - began)) $began")
        self.assertIn("\n300.0\n", self.last.stderr)
        seconds, difference, began = map(int, self.last.stdout.split())
        self.assertEqual((seconds, difference), (300, 300))
        self.assertAlmostEqual(began, time.time(), delta=120)

    def test_timeout_goes_by_simulated_time(self):
        for run in self.child, self.script:
            for command, seconds, status in ("sleep 500", 200, 124), ("sleep 50", 50, 0):
                self.assertAlmostEqual(run(f"timeout 200 {command}; echo $?"), seconds, delta=0.01)
                self.assertIn(str(status), self.last.stdout.splitlines())
        self.assertAlmostEqual(self.script(f"timeout 200 {PAUSE} 500"), 200, delta=0.01)
        self.assertAlmostEqual(self.script(f"timeout 200 {PAUSE} 50"), 50, delta=0.01)

    def test_timeout_stops_one_that_only_spins(self):
        self.assertAlmostEqual(self.child("timeout 0.3 sh -c 'while :; do :; done'; true"), 0.35,
                               delta=0.1)

    def test_an_interpreter(self):
        text = ("import subprocess, threading, time\n"
                "threading.Event().wait(100); time.sleep(200)\n"
                "try: subprocess.run(['sleep', '900'], stdout=subprocess.PIPE, timeout=300)\n"
                "except subprocess.TimeoutExpired: pass")
        self.write("wait.py", text)
        for run in self.child, self.script:
            self.assertAlmostEqual(run(f"{sys.executable} -S wait.py"), 600, delta=0.5)

    def test_a_timeout_does_not_overtake_the_network(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            def answer_late():
                with server.accept()[0] as client:
                    time.sleep(0.3)
                    client.sendall(b"answer\n")
            ask = f"bash -c 'read -t 1000 x </dev/tcp/127.0.0.1/{server.getsockname()[1]}; echo $x'"
            for run in self.child, self.script:
                threading.Thread(target=answer_late, daemon=True).start()
                self.assertLess(run(ask), 30)
                self.assertIn("answer", self.last.stdout)
            threading.Thread(target=answer_late, daemon=True).start()
            self.script(f"{ask} & {PAUSE} 2000; wait")
            self.assertIn("answer", self.last.stdout)

    def test_one_that_outlasts_the_run_goes_on_in_real_time(self):
        self.execute("mkfifo", "reply")
        late = " ".join(f"{WAITER} {way} 0.2 >>out &" for way in ("poll", "deadline", "interval"))
        for run in self.child, self.script:
            run(f"({late} wait; echo >reply) >/dev/null 2>&1 & sleep 0.1")
            self.execute("cat", "reply", timeout=30)
            passed = [float(line.split()[1]) for line in
                      (self.folder / "out").read_text().splitlines()]
            self.assertEqual([each >= 0.199 for each in passed], [True] * 3)
            (self.folder / "out").unlink()


harness.main()
