"""Scripts that read a summary of format 1 go on working."""

import json

import harness

FIXTURES = harness.SOURCE / "tests/trace/fixtures"


def fields(value, path=""):
    """Each field's path and kind. The items of a list share one path."""
    number = type(value) in (int, float)
    yield path, "number" if number else type(value).__name__
    if path.endswith("[].seconds_by_cause"):
        return  # Which causes a line has depends on the models.
    if isinstance(value, dict):
        for key, member in value.items():
            yield from fields(member, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from fields(item, f"{path}[]")


class SummaryFormat(harness.Case):
    def test_every_field_of_format_1_is_still_there(self):
        self.farside("replay", "--set", "fs.type=lustre", "--set", "fs.targets=2",
                     "--summary", "now.json", FIXTURES / "version-1.trace")
        then = json.loads((FIXTURES / "version-1.json").read_text())
        now = json.loads((self.folder / "now.json").read_text())
        self.assertEqual(now["format"], then["format"])
        self.assertEqual(set(fields(then)) - set(fields(now)), set())


if __name__ == "__main__":
    harness.main()
