"""Names that users choose stay text in every output, whatever is in them."""

import csv
import json
import shutil
from xml.sax.saxutils import quoteattr

import harness

NAME = '=1+1,"é\\ </script><b>\n0 #'
TRACE = """farside-trace 1
ranks 2
* MPI_File_open filename={name} amode=MPI_MODE_CREATE|MPI_MODE_WRONLY
* MPI_File_write_at_all offset=0 count=100 site={name}
* MPI_File_close
0 MPI_Send dest=1 count=100 site={name}
1 MPI_Recv source=0 count=100
"""


class Names(harness.Case):
    def play(self, *words, name=json.dumps(NAME, ensure_ascii=False)):
        self.write("t.txt", TRACE.format(name=name))
        self.write("p.xml", f'<platform version="4.1"><cluster id={quoteattr(NAME)} prefix="n" '
                            'suffix="" radical="0-1" speed="1Gf" bw="1GBps" lat="1us"/></platform>')
        self.farside(*words, "--platform", "p.xml", "t.txt")
        return self.folder / "out"

    def test_json(self):
        for words in (["replay", "--summary"], ["convert", "--to", "perfetto", "-o"]):
            with self.subTest(words=words):
                again = json.dumps(json.loads(self.play(*words, "out").read_text()))
                self.assertIn(json.dumps(NAME)[1:-1], again)

    def test_json_with_a_name_that_is_not_utf8(self):
        for words in (["replay", "--summary"], ["convert", "--to", "perfetto", "-o"]):
            with self.subTest(words=words):
                out = self.play(*words, "out", name=r'"caf\351"')
                self.assertIn("caf", str(json.loads(out.read_text(encoding="utf-8"))))

    def test_csv(self):
        with open(self.play("replay", "--accesses", "out"), newline="") as table:
            self.assertEqual({row["file"] for row in csv.DictReader(table)}, {"'" + NAME})

    def test_html(self):
        page = self.play("replay", "--report", "out").read_text()
        self.assertIn("=1+1", page)
        self.assertNotIn("</script><b>", page)

    def test_paje(self):
        if not shutil.which("pj_dump"):
            self.skipTest("pj_dump is not installed")
        dump = self.execute("pj_dump", self.play("convert", "--to", "paje", "-o", "out")).stdout
        self.assertIn("=1+1", dump)
        for row in dump.splitlines():
            self.assertRegex(row, "^(Container|State|Link|Variable|Event), ")


if __name__ == "__main__":
    harness.main()
