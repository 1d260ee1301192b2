"""The sources keep to the layers that docs/architecture.md lists, and no includes form a cycle."""

import graphlib
import re
import unittest

import harness

ROOT = harness.SOURCE
SUFFIXES = {".c", ".h", ".def", ".cpp", ".hpp"}
INCLUDE = re.compile(r'^\s*#\s*include "(.*?)"', re.MULTILINE)
SEARCHED = [ROOT / name for name in ("src", ".", "tools", "include")]


def read_heights():
    """The height of each folder in the page's table. Folders of one row have the same."""
    page = (ROOT / "docs" / "architecture.md").read_text()
    rows = re.findall(r"^\| ((?:`[\w/]+/`,? )+)\|", page, re.MULTILINE)
    heights = {ROOT / "include": -1}
    for height, row in enumerate(reversed(rows)):
        heights.update({ROOT / name: height for name in re.findall("`(.*?)`", row)})
    return heights


def find_header(source, name):
    for folder in [source.parent, *SEARCHED]:
        if (folder / name).is_file():
            return (folder / name).resolve()
    raise LookupError(f'{source} includes "{name}", which is not in the tree')


def read_includes():
    folders = ("src", "models", "replay", "tools", "include")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*")]
    return {
        file: [find_header(file, name) for name in INCLUDE.findall(file.read_text())]
        for file in files
        if file.suffix in SUFFIXES
    }


HEIGHTS = read_heights()
INCLUDES = read_includes()


def layer_of(file):
    for folder in file.parents:
        if folder in HEIGHTS:
            return folder
    raise LookupError(f"{file} is in no folder that docs/architecture.md lists")


def may_include(source, header):
    user, used = layer_of(source), layer_of(header)
    return user == used or HEIGHTS[user] > HEIGHTS[used]


def between_folders(includes):
    uses = {}
    for source, headers in includes.items():
        uses.setdefault(source.parent, set()).update(header.parent for header in headers)
    return {folder: used - {folder} for folder, used in uses.items()}


def find_cycle(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as cycle:
        return " is included by ".join(map(str, cycle.args[1]))
    return None


class Includes(unittest.TestCase):
    def test_the_tree_was_read(self):
        low, high = ROOT / "src/base/error.h", ROOT / "tools/cli/command.h"
        self.assertIn(low, INCLUDES[high])
        self.assertFalse(may_include(low, high))

    def test_a_folder_uses_only_those_below_it(self):
        upward = [
            f"{source} includes {header}"
            for source, headers in INCLUDES.items()
            for header in headers
            if not may_include(source, header)
        ]
        self.assertEqual(upward, [])

    def test_files_form_no_cycle(self):
        self.assertIsNone(find_cycle(INCLUDES))

    def test_folders_form_no_cycle(self):
        self.assertIsNone(find_cycle(between_folders(INCLUDES)))

    def test_a_cycle_of_folders_inside_a_layer_is_found(self):
        comm, coll = ROOT / "src/mpi/comm/comm.c", ROOT / "src/mpi/coll/coll.h"
        includes = {**INCLUDES, comm: [*INCLUDES[comm], coll]}
        self.assertIsNone(find_cycle(includes))
        self.assertIn("src/mpi/coll", find_cycle(between_folders(includes)))


harness.main()
