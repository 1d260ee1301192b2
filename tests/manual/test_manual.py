"""The manual's commands run, and print what it shows."""

import csv
import os
import re

import harness

# A block of commands, and perhaps a block with what they print.
EXAMPLE = re.compile(r"```sh\n(.*?)```\n(?:```text\n(.*?)```)?", re.DOTALL)
STUDIES = harness.SOURCE / "examples" / "studies"


class Manual(harness.Case):
    def follow(self, page):
        (self.folder / "examples").symlink_to(harness.SOURCE / "examples")
        env = {"PATH": f"{harness.BUILD / 'bin'}:{os.environ['PATH']}"}
        examples = EXAMPLE.findall((harness.SOURCE / page).read_text())
        examples = [example for example in examples if not example[0].startswith("tools/")]
        self.assertTrue(examples)
        for commands, shown in examples:
            printed = self.execute("bash", "-ec", f"exec 2>&1\n{commands}", env=env).stdout
            if shown:
                self.assertEqual(printed, shown)

    def test_readme(self):
        self.follow("README.md")

    def test_first_study(self):
        self.follow("docs/first-study.md")

    def test_settings_page_is_current(self):
        page = (harness.SOURCE / "docs" / "settings.md").read_text()
        self.assertEqual(page, self.farside("settings", "--markdown").stdout)

    def study(self, name):
        """The study's predicted times, by the values of its two keys."""
        self.execute(STUDIES / name)
        self.assertIn("<svg", (self.folder / f"{name}.html").read_text())
        with open(self.folder / f"{name}.csv") as table:
            return {tuple(row[:2]): float(row[2]) for row in list(csv.reader(table))[1:]}

    def test_stripes_help_only_with_aggregators(self):
        seconds = self.study("checkpoint")
        self.assertLess(seconds["16", "16"], seconds["1", "1"] / 8)
        self.assertGreater(seconds["16", "1"], seconds["1", "1"] / 2)

    def test_a_dragonfly_is_thin_between_two_groups(self):
        seconds = self.study("topology")
        self.assertGreater(seconds["128", "dragonfly.xml"], seconds["128", "fat-tree.xml"])

    def test_missing_progress_costs(self):
        seconds = self.study("progress")
        self.assertGreater(seconds["64", "target"], 1.3 * seconds["64", "hardware"])


harness.main()
