"""No command writes an output over one of its inputs, whatever either is called."""

import os
import shutil

import harness

TRACE = "farside-trace 1\nranks 2\nset compute.mode=off\n{}* MPI_Barrier\n"
CLUSTER = ('<cluster id="c" prefix="n" suffix="" radical="0-3" speed="1Gf" bw="1GBps" lat="1us">'
           '{}</cluster>')
PLATFORM = '<platform version="4.1">{}</platform>'
SWEEP = "farside sweep --vary fs.targets=1,2"
FIT = "farside calibrate --steps 0 --fit node.latency"


class Inputs(harness.Case):
    def setUp(self):
        super().setUp()
        shutil.copy(harness.program("process_streams"), self.folder / "app")
        topology = '<prop id="node.topology" value="node.xml"/>'
        files = {"in": "precious\n", "node.xml": "<topology/>", "hosts": "n0\nn1\n",
                 "t": TRACE.format(""),
                 "names-platform": TRACE.format("platform p.xml\n"),
                 "names-topology": TRACE.format("set node.topology=node.xml\n"),
                 "p.xml": PLATFORM.format('<include file="part.xml"/>'),
                 "part.xml": PLATFORM.format(CLUSTER.format("")),
                 "cores.xml": PLATFORM.format(CLUSTER.format(topology)),
                 "runs.csv": "ranks,command,seconds\n2,replay t,1e-6\n"
                             "2,--hostfile hosts ./app data=in,1e-6\n"}
        for name, text in files.items():
            self.write(name, text)

    def shell(self, line, **how):
        path = f"{harness.BUILD / 'bin'}:{self.folder / 'bin'}:{os.environ['PATH']}"
        return self.execute("sh", "-c", line, env={"PATH": path}, **how)

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_refused(self, *lines, saying="is also an input"):
        before = self.contents()
        for line in lines:
            with self.subTest(line):
                self.assertIn(saying, self.shell(line, ok=False).stderr)
                self.assertEqual(self.contents(), before)

    def test_what_a_program_is_given(self):
        forms = ("in", "--data=in", "data=in", "-fin", "@in", "a,in,b", "ufs:in", "< in")
        starts = [f"farside run --{name} in" for name in ("summary", "trace", "report", "accesses")]
        starts += ["farside record -o in --", "smpirun -trace -trace-file in"]
        self.assert_refused(*(f"{start} ./app {form}" for start in starts for form in forms),
                            *(f"{SWEEP} -o in -- run ./app {form}" for form in forms[:-1]))

    def test_behind_a_script(self):
        scripts = ("./app in", "./app < in", "cd /; $OLDPWD/app $OLDPWD/in")
        self.assert_refused(*(f"farside run --summary in sh -c '{script}'" for script in scripts),
                            "farside run --summary app sh -c 'true; ./app'")
        starts = f"{SWEEP} -o in -- run", "farside tune -o in -- run", "farside record -o in --"
        scripts = "./app in", "./app <in", 'true;./app "in"|cat'
        self.assert_refused(*(f"{start} sh -c '{line}'" for start in starts for line in scripts))

    def test_an_older_output_keeps_its_permissions(self):
        (self.folder / "in").chmod(0o640)
        self.shell("farside replay t --summary in; grep -q predicted in")
        self.assertEqual((self.folder / "in").stat().st_mode & 0o777, 0o640)

    def test_a_read_only_file_is_not_replaced(self):
        (self.folder / "in").chmod(0o444)
        # Root writes any file, unless it gives up that right.
        as_user = "setpriv --bounding-set=-dac_override" if os.getuid() == 0 else ""
        if self.shell(f"{as_user} test ! -w in", ok=None).returncode != 0:
            self.skipTest("this process may write any file")
        self.assert_refused(f"{as_user} farside replay t --summary in", saying="Permission denied")

    def test_a_program_in_the_path(self):
        self.shell("mkdir bin; mv app bin/solver")
        self.assert_refused("farside run --trace bin/solver solver",
                            "farside record -o bin/solver -- env solver",
                            f"{SWEEP} -o bin/solver -- run solver")

    def test_other_names_of_one_file(self):
        self.shell("mkdir -p a/b; ln -s a/b down; ln -s in soft; ln in hard; ln -s ../in a/up")
        names = ("./in", self.folder / "in", "soft", "hard", "a/../in", "down/../../in",
                 "down/../up")
        self.assert_refused(*(f"farside run --summary {name} ./app in" for name in names),
                            *(f"farside run --summary in ./app {name}" for name in names))
        self.assert_refused(*(f"farside run --summary {name} ./app in"
                              for name in ("absent/../in", "in/", "in/.")), saying="cannot write")

    def test_an_output_goes_where_the_kernel_would_put_it(self):
        self.shell("mkdir -p a/b; ln -s a/b down; ln -s a/new dangling")
        self.shell("farside run --summary down/../in --trace dangling ./app in")
        self.shell("farside run --report down/../t sh -c 'cd a; ../app ../t'")
        self.shell("grep -q predicted a/in && grep -q precious in && grep -q html a/t && "
                   "grep -q ^farside-trace t && test -L dangling -a -s a/new")
        self.shell("rm a/new")
        self.assert_refused("farside replay t --trace dangling --summary a/new",
                            saying="another output")

    def test_standard_output_keeps_what_it_holds(self):
        self.shell("farside run --summary /dev/stdout ./app word >> in")
        self.assertRegex((self.folder / "in").read_text(), r"(?s)^precious\n\[word\].*predicted")

    def test_what_any_simulation_reads(self):
        readers = (("part.xml", "--platform p.xml"), ("node.xml", "--platform cores.xml"),
                   ("node.xml", "--set node.topology=node.xml"), ("hosts", "--hostfile hosts"),
                   ("node.xml", "--set cluster:node.topology=node.xml"))
        writers = ("farside run --summary {} {} ./app", "farside replay --trace {} {} t",
                   "farside convert --to paje -o {} {} t", "farside report -o {} {} t t",
                   SWEEP + " -o {} -- run {} ./app", "farside tune -o {} -- replay {} t")
        self.assert_refused(*(writer.format(*reader) for writer in writers for reader in readers),
                            *("ROMIO_HINTS=in " + writer.format("in", "") for writer in writers))

    def test_what_a_trace_is_made_of_or_names(self):
        self.shell("farside convert t --to ti -o ti; farside convert t --to otf2 -o a.otf2")
        parts = (("ti", "ti_files/rank-2.txt"), ("a.otf2", "a.def"), ("a.otf2", "a/1.evt"),
                 ("names-platform", "part.xml"), ("names-topology", "node.xml"))
        writers = ("farside replay {} --summary {}", "farside convert {} --to text -o {}",
                   "farside report t {} -o {}", SWEEP + " -o {1} -- replay {0}",
                   "smpirun -replay {} -trace -trace-file {}")
        self.assert_refused(*(writer.format(*part) for writer in writers for part in parts))

    def test_the_files_beside_an_export(self):
        self.shell("farside convert t --to ti -o ti; cp ti copy; cp t a.def; mkdir b linked_files;"
                   "cp t b/traces.def; ln t linked_files/rank-1.txt")
        self.assert_refused("farside convert copy --to ti -o ti",
                            "smpirun -replay copy -trace-ti -trace-file ti",
                            "farside convert t --to ti -o linked",
                            "farside convert a.def --to otf2 -o a.otf2",
                            "farside convert b/traces.def --to otf2 -o b")
        self.shell("farside convert t --to ti -o ti")

    def test_varied_files(self):
        varied = (("part.xml", "platform=torus,p.xml"), ("hosts", "hostfile=hosts"),
                  ("node.xml", "node.topology=node.xml"))
        self.assert_refused(*(f"farside sweep -o {name} --vary {axis} -- replay t"
                              for name, axis in varied))

    def test_calibration(self):
        names = ("runs.csv", "p.xml", "part.xml", "t", "hosts", "app", "in")
        self.assert_refused(*(f"{FIT} --platform p.xml {outputs} {name} runs.csv"
                              for outputs in ("-o", "-o new.xml --table") for name in names))
        self.assert_refused(f"{FIT} --platform p.xml -o new --table ./new runs.csv",
                            saying="another output")

    def test_platform_commands(self):
        self.assert_refused(*(f"farside platform {action} {name} p.xml"
                              for action in ("upgrade -o", "show --svg")
                              for name in ("p.xml", "part.xml")))

    def test_the_folder_of_a_study(self):
        self.shell("mkdir a.csv.points; cp t a.csv.points/mine")
        self.assert_refused(f"{SWEEP} -o a.csv -- replay a.csv.points/mine",
                            saying="also holds an input")
        self.shell(f"{SWEEP} -o a.csv -- replay t")
        self.assertEqual(os.listdir(self.folder / "a.csv.points"), ["mine"])

    def test_an_older_output_is_replaced(self):
        for _ in range(2):
            self.shell(f"farside run --platform p.xml --summary out ./app in . outer && "
                       f"{SWEEP} -o out -- replay names-platform --start 1s && "
                       f"cat p.xml | sed s,part,$PWD/part, | "
                       f"farside replay t --platform /dev/stdin --summary out")


harness.main()
