"""A script's own commands take time, and its programs overlap as they would.

The one target takes 1 s for each 10^6 bytes, and has no cache.
"""

import json
import os
import resource
import shutil
import signal
import subprocess
import time

import harness

PROGRAM = harness.program("process_pause")
SETTINGS = ["--set", "compute.mode=off", "--set", "fs.target_bandwidth=1MBps"]
RUN = [harness.command("farside"), "run", *SETTINGS, "--summary", "s.json"]


def pause(seconds, then=""):
    return f"{PROGRAM} {seconds} {then}"


def write(megabytes):
    return f"dd if=/dev/zero of=a bs=1000000 count={megabytes} status=none"


class Clock(harness.Case):
    def whole(self, script, *options, shell="sh", **how):
        self.last = self.execute(*RUN, *options, shell, "-c", script, timeout=60, **how)
        return json.loads((self.folder / "s.json").read_text())

    def assert_takes(self, seconds, own, script, *options, **how):
        """The tolerance is for the shell's and the commands' questions about files."""
        whole = self.whole(script, *options, **how)
        self.assertAlmostEqual(whole["predicted_seconds"], seconds, delta=0.01)
        self.assertAlmostEqual(whole["script_seconds"], own, delta=0.01)
        for parts in whole["time_split_seconds"], whole["critical_path"]["seconds_by_cause"]:
            self.assert_close(sum(parts.values()), whole["predicted_seconds"], 1e-9)
        return whole

    def test_commands_take_time_in_a_view_or_not(self):
        script = (f"{write(1)}; {pause(5)}; cp a b; sleep 0.25; {pause(7)}; "
                  "cat b >/dev/null")
        for options in [], ["--set", "io.data=discard"]:
            whole = self.assert_takes(16.25, 4.25, script, *options)
            self.assertEqual([round(job["start_seconds"], 2) for job in whole["jobs"]], [1, 8.25])
            self.assertAlmostEqual(whole["time_split_seconds"]["io"], 4, delta=0.01)
            (system,) = whole["file_systems"]
            self.assertEqual((system["bytes_written"], system["bytes_read"]), (2000000, 2000000))

    def test_what_a_command_leaves_unwritten_is_durable_later(self):
        whole = self.whole(f"{pause(1)}; {pause(1)}; {write(3)}", "--set",
                           "fs.type=lustre")
        self.assertLess(whole["predicted_seconds"], 2.1)
        self.assert_close(whole["durable_seconds"], 5, 0.02)

    def test_commands_follow_the_scripts_layouts(self):
        whole = self.whole(f"lfs setstripe -c 4 -S 64k .; {pause(0)}; {write(4)} conv=fsync; "
                           + pause(0), "--set", "fs.type=lustre")
        self.assert_close(whole["predicted_seconds"], 1, 0.1)

    def test_computing_counts(self):
        busy = "awk 'BEGIN { for (i = 0; i < 12000000; i++) n += i }'"
        whole = self.whole(f"{pause(1)}; ({busy}; times); {pause(1)}", "--set",
                           "compute.mode=measured")
        used = float(self.last.stdout.split()[2].removeprefix("0m").removesuffix("s"))
        self.assertAlmostEqual(whole["script_seconds"], used, delta=0.05)
        self.assertGreater(used, 0.1)

    def test_short_commands_cost_what_they_do_by_themselves(self):
        """Watching them takes over ten times as much."""
        loop = "i=0; while [ $i -lt 200 ]; do /bin/true; i=$((i + 1)); done"
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        self.execute("sh", "-c", loop)
        alone = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        script = f"{pause(0)}; {loop}; {pause(0)}"
        charged = self.whole(script, "--set", "compute.mode=measured")["script_seconds"]
        self.assertGreater(charged, alone / 4)
        self.assertLess(charged, alone * 6)
        self.assertLess(self.whole(script)["script_seconds"], alone / 4)

    def test_overlap_does_not_depend_on_real_time(self):
        for shell in "sh", "bash":
            with self.subTest(shell):
                self.assert_takes(101, 0, f"{pause(100)} & {pause(30)}; wait; {pause(1)}",
                                  shell=shell)
                self.assert_takes(100, 0, f"{pause(100)} & {pause(30)}; {pause(50)}; wait",
                                  shell=shell)
                self.assert_takes(13, 0, f"({pause(10)}; {pause(1)}) & ({pause(1)}; {pause(12)}); "
                                  "wait", shell=shell)
        self.assert_takes(9, 0, f"echo 6 1 2 6 | xargs -n 1 -P 2 {PROGRAM}")

    def test_commands_overlap_programs(self):
        self.assert_takes(8, 2, f"{pause(3)} & sleep 2; {pause(6)}; wait")
        self.assert_takes(5, 0, f"{write(2)} & {pause(4)}; wait; {pause(1)}")

    def test_a_loop_that_polls_ends_with_what_it_awaits(self):
        self.assert_takes(22, 0.5, f"({pause(20.5)}; : >done) & "
                          f"until [ -e done ]; do sleep 7; done; {pause(1)}")

    def test_a_program_may_wait_for_a_command(self):
        self.write("in", "x" * 300000)
        self.assert_takes(1.3, 0.3, f"cat in | {pause(0, 'copy')} | wc -c; {pause(1)}")
        self.assertEqual(self.last.stdout.split(), ["300000"])

    def test_a_sleep_does_not_overtake_a_real_wait(self):
        self.execute("mkfifo", "pipe")
        whole = self.whole(f"sleep 50 & timeout 0.2 sh -c 'read x <>pipe'; kill $!; {pause(1)}; "
                           f"{pause(1)}")
        self.assertLess(whole["predicted_seconds"], 40)

    def test_a_script_may_stop_a_program(self):
        whole = self.whole(f"{pause(1)}; {pause(0, 'forever')} & sleep 2; kill $!; wait $!; "
                           "echo $?")
        self.assertEqual((whole["outcome"], self.last.stdout), ("interrupted", "143\n"))

    def test_ctrl_c_ends_a_sleep(self):
        """Beside a wait for a named pipe, it passes in real time."""
        self.execute("mkfifo", "pipe")
        for sleep in "while :; do sleep 1; done", "sleep 100 | cat <>pipe":
            with subprocess.Popen([*RUN, "sh", "-c", f"{pause(1)}; echo; {sleep}"], cwd=self.folder,
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                  start_new_session=True) as run:
                run.stdout.readline()
                time.sleep(0.2)
                os.killpg(run.pid, signal.SIGINT)
                self.assertEqual(run.wait(30), 128 + signal.SIGINT)

    def test_runs_repeat(self):
        script = f"{pause(3)} & {pause(2)}; {write(2)}; wait; rm a; {pause(1)}"
        self.assertEqual(len({self.whole(script)["predicted_seconds"] for _ in range(3)}), 1)

    def test_one_program_is_judged_alone(self):
        whole = self.whole(f"sleep 0.1; {pause(2)}; sleep 0.1")
        self.assertAlmostEqual(whole["predicted_seconds"], 2, delta=0.001)

    def test_without_a_clock(self):
        whole = self.whole(f"{pause(1)}; sleep 0.1; {pause(2)}", "--set", "rank.time_children=off")
        self.assertAlmostEqual(whole["predicted_seconds"], 3, delta=0.001)
        self.assertIn("its own commands take no time", self.last.stderr)

    def test_a_privileged_program_is_not_traced(self):
        shutil.copy(shutil.which("grep"), self.folder / "grep")
        (self.folder / "grep").chmod(0o4755)
        self.whole(f"./grep TracerPid /proc/self/status; {pause(1)}")
        self.assertEqual(self.last.stdout.split(), ["TracerPid:", "0"])

    def test_a_debugger_may_run_in_it(self):
        self.whole(f"{harness.program('process_tracer')} && {pause(1)}")


harness.main()
