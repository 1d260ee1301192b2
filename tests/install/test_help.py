"""Every command explains itself, to people and to bash."""

import re

import harness
from installed import SMPI_NAMES

COMPLETE = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_farside "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"
"""


class Help(harness.Case):
    def test_help_has_an_example_and_version_a_number(self):
        names = re.findall(r"^  (\w+)  ", self.farside("--help").stdout, re.MULTILINE)
        self.assertIn("replay", names)
        commands = [["farside"], *(["farside", name] for name in names), *zip(SMPI_NAMES)]
        for first, *rest in commands:
            with self.subTest(command=[first, *rest]):
                words = [harness.command(first), *rest]
                shown = " ".join([words[0].resolve().name, *rest])
                self.assertRegex(self.execute(*words, "--help").stdout,
                                 f"(?s)^Usage:.*\nExamples?:\n.*{shown} ")
                self.assertRegex(self.execute(*words, "--version").stdout,
                                 r"(?i)^.*farside\)? \d+\.\d+\.\d+")

    def test_completion(self):
        cases = [(["rep"], "replay report"), (["run", "--ranks-"], "--ranks-per-node"),
                 (["platform", "up"], "upgrade"), (["run", "--platform", "=", "tor"], "torus"),
                 (["run", "--set", "network.mod"], "network.model="), (["run", "./a"], "")]
        for words, expected in cases:
            result = self.execute("bash", "-c", COMPLETE, "bash",
                                  harness.SOURCE / "tools/completion.bash",
                                  harness.command("farside"), *words)
            self.assertEqual(result.stdout.strip(), expected)


if __name__ == "__main__":
    harness.main()
