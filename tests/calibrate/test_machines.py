"""The small rows of the real machines stay within their errors."""

import csv
import re
import statistics

import harness

MEASUREMENTS = harness.SOURCE / "tools" / "benchmarks" / "measurements"
MOST_RANKS = 256


def read_rows(table: str) -> list[dict[str, str]]:
    with open(MEASUREMENTS / f"{table}.csv", newline="") as file:
        return list(csv.DictReader(line for line in file if not line.startswith("#")))


class Machine(harness.Case):
    def error(self, table: str, row: dict[str, str]) -> float:
        settings = {"io.data": "discard", **{key: row[key] for key in row
                                             if "." in key and row[key]}}
        program, *arguments = row["command"].removeprefix("./").split()
        options = ["--platform", re.sub("-(collectives|locks|windows|ior|metadata)$", "", table)]
        if row.get("ranks_per_node"):
            options += ["--ranks-per-node", row["ranks_per_node"]]
        result = self.simulate(program, *arguments, ranks=row["ranks"], options=options,
                               settings=settings)
        measured = float(row["seconds"]) if "seconds" in row else float(row["time_us"]) * 1e-6
        return abs(float(result.stdout.partition(row["marker"])[2].split()[0]) / measured - 1)

    def is_held(self, row: dict[str, str]) -> bool:
        raise NotImplementedError

    def check(self, table: str, count: int, median: float, worst: float, match: str = "") -> None:
        errors = [self.error(table, row) for row in read_rows(table)
                  if int(row["ranks"]) <= MOST_RANKS and self.is_held(row)
                  and re.search(match, row["name"])]
        self.assertEqual(len(errors), count)
        self.assertLess(statistics.median(errors), median, errors)
        self.assertLess(max(errors), worst, errors)


class KeptOut(Machine):
    """Rows that did not choose the platform's values. Those of large blocks take long."""

    def is_held(self, row: dict[str, str]) -> bool:
        return row["fit"] == "no" and not re.search(r"MiB|256 KiB", row["name"])

    def test_coolmuc2(self) -> None:
        self.check("coolmuc2-locks", 4, median=0.20, worst=0.36)

    def test_archer2(self) -> None:
        self.check("archer2-collectives", 8, median=0.20, worst=0.25)

    def test_cirrus(self) -> None:
        self.check("cirrus-collectives", 5, median=0.20, worst=0.40)

    def test_lumi(self) -> None:
        self.check("lumi-collectives", 24, median=0.20, worst=0.40)

    def test_cirrus_e1000(self) -> None:
        self.check("cirrus-e1000", 6, median=0.20, worst=0.25, match="shared")

    def test_archer(self) -> None:
        self.check("archer-ior", 4, median=0.20, worst=0.35, match="by 4 nodes")
        self.check("archer-metadata", 2, median=0.22, worst=0.27, match="create")


class Fitted(Machine):
    def is_held(self, row: dict[str, str]) -> bool:
        return row.get("fit") != "no"

    def test_supermuc2(self):
        self.check("supermuc2", 36, median=0.02, worst=0.21)

    def test_coolmuc2(self):
        self.check("coolmuc2-locks", 30, median=0.06, worst=0.35)

    def test_hazel_hen(self):
        self.check("hazel-hen-windows", 72, median=0.07, worst=0.75)

    def test_cirrus(self):
        self.check("cirrus", 6, median=0.035, worst=0.06)

    def test_cosma6(self):
        self.check("cosma6", 9, median=0.10, worst=0.22)

    def test_cosma5(self):
        self.check("cosma5", 4, median=0.10, worst=0.15)

    def test_archer(self):
        self.check("archer", 4, median=0.25, worst=0.36)


if __name__ == "__main__":
    harness.main()
