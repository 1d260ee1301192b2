"""MPI_Comm_split_type, against parts worked out by hand."""

import harness

SHARED, GUIDED, UNGUIDED, NEIGHBOURHOOD = 1, 2, 3, 4
RESOURCE = "mpi_hw_resource_type"
CLUSTER = """<platform version="4.1"><zone id="w" routing="Full">
<cluster id="c" prefix="n" suffix="" radical="0-7" speed="1Gf" bw="1GBps" lat="1us" {}/>
</zone></platform>"""
TREE = 'core="1" topology="FAT_TREE" topo_parameters="3;2,2,2;1,2,2;1,1,1"'
TORUS = 'core="1" topology="TORUS" topo_parameters="4,2"'


def lstopo_xml():
    """Two sockets of two cores, with a NIC and a GPU on the second."""

    def node(kind, cpus, inside="", more=""):
        sets = f'cpuset="{cpus:#x}" complete_cpuset="{cpus:#x}"'
        sets += ' nodeset="0x1" complete_nodeset="0x1"'
        return f'<object type="{kind}" {more} {sets}>{inside}</object>'

    def device(bus, name, kind):
        facts = 'pci_type="0200 [0000:0000] [0000:0000] 00" pci_link_speed="0"'
        inside = f'<object type="OSDev" name="{name}" osdev_type="{kind}"/>'
        return f'<object type="PCIDev" pci_busid="0000:{bus}:00.0" {facts}>{inside}</object>'

    cores = [node("Core", 1 << i, node("PU", 1 << i, more=f'os_index="{i}"')) for i in range(4)]
    devices = device("81", "ib0", 2) + device("82", "card0", 1)
    sockets = node("Package", 3, "".join(cores[:2]))
    sockets += node("Package", 12, "".join(cores[2:]) + devices)
    machine = node("Machine", 15, node("NUMANode", 15, more='os_index="0"') + sockets)
    return f'<?xml version="1.0"?>\n<topology version="2.0">{machine}</topology>\n'


class SplitType(harness.Case):
    def parts(self, *words, cluster='core="4"', ranks=8, ok=True, **settings):
        options = ["--platform", self.write("p.xml", CLUSTER.format(cluster))]
        settings = {key.replace("_", ".", 1): value for key, value in settings.items()}
        how = dict(ranks=ranks, options=options, settings=settings, ok=ok)
        result = self.simulate("split_parts", *words, **how)
        return result.stdout.strip() if ok else result.stderr

    def test_shared_memory(self):
        by_node, by_socket = "0 0 0 0 4 4 4 4", "0 0 2 2 4 4 6 6"
        self.assertEqual(self.parts(SHARED), by_node)
        for name in ("socket", "package", "numa", "ddr", "l3cache", "l3ucache"):
            self.assertEqual(self.parts(SHARED, "shmem_topo", name), by_socket, name)
        for name in ("core", "cpu", "hwthread", "pu", "l1dcache", "l2cache", "bindset"):
            self.assertEqual(self.parts(SHARED, "shmem_topo", name), "0 1 2 3 4 5 6 7", name)
        for name in ("node", "machine", "hbm", "l4cache", "gpu", "nonsense"):
            self.assertEqual(self.parts(SHARED, "shmem_topo", name), by_node, name)
        self.assertEqual(self.parts(SHARED, "shmem_topo", "socket", "core"), "0 0 0 0 4 4 6 6")

    def test_binding(self):
        how = dict(ranks=4, node_binding="socket")
        self.assertEqual(self.parts(SHARED, "shmem_topo", "core", **how), "0 0 0 0")
        self.assertEqual(self.parts(SHARED, "shmem_topo", "bindset", **how), "0 0 2 2")
        self.assertEqual(self.parts(UNGUIDED, ranks=4, node_binding="none"), "- - - -")

    def test_guided(self):
        self.assertEqual(self.parts(GUIDED, RESOURCE, "mpi_shared_memory"), "0 0 0 0 4 4 4 4")
        self.assertEqual(self.parts(GUIDED, RESOURCE, "socket", ranks=6), "0 0 2 2 - -")
        self.assertEqual(self.parts(GUIDED, ranks=2), "- -")
        self.assertEqual(self.parts(GUIDED, RESOURCE, "socket", "core", ranks=2), "! !")
        self.assertEqual(self.parts(9, ranks=2), "! !")
        self.assertEqual(self.parts(-32766, ranks=2), "- -")

    def test_unguided(self):
        self.assertEqual(self.parts(UNGUIDED, ranks=5), "0 0 0 0 4 node")
        self.assertEqual(self.parts(UNGUIDED, ranks=4), "0 0 2 2 package")
        layout = "pack:1 numa:2 core:2 pu:2"
        self.assertEqual(self.parts(UNGUIDED, ranks=4, node_topology=layout), "0 0 2 2 numanode")
        self.assertEqual(self.parts(UNGUIDED, ranks=2), "0 1 cpu")

    def test_devices(self):
        four = dict(ranks=4, node_sockets=4, node_devices="gpu0:0,gpu1:1,gpu10:2")
        self.assertEqual(self.parts(SHARED, "shmem_topo", "gpu", **four), "0 1 2 3")
        self.assertEqual(self.parts(SHARED, "shmem_topo", "gpu1", **four), "0 1 0 0")
        xml = self.write("node.xml", lstopo_xml())
        for name in ("ib", "ib0", "gpu0", "pci:0000:81:00.0"):
            parts = self.parts(GUIDED, RESOURCE, name, ranks=4, node_topology=xml)
            self.assertEqual(parts, "0 0 2 2", name)
        self.assertEqual(self.parts(GUIDED, RESOURCE, "eth", ranks=4, node_topology=xml), "- - - -")

    def test_network(self):
        cases = [
            (TREE, "switch_level:1", "0 0 2 2 4 4 6 6"),
            (TREE, "switch_level:2", "0 0 0 0 4 4 4 4"),
            (TREE, "subcomm_min_size:3", "0 0 0 3 3 3 3 3"),
            (TREE, f"min_mem_size:{1 << 40}", "0 0 0 0 4 4 4 4"),
            (TREE, "torus_dimension:0", "- - - - - - - -"),
            (TORUS, "torus_dimension:0", "0 0 0 0 4 4 4 4"),
            (TORUS, "torus_dimension:1", "0 1 2 3 0 1 2 3"),
        ]
        for cluster, hint, expected in cases:
            parts = self.parts(NEIGHBOURHOOD, "network_topo", hint, cluster=cluster)
            self.assertEqual(parts, expected, hint)
        differing = "network_topo", "switch_level:1", "switch_level:2"
        self.assertEqual(self.parts(NEIGHBOURHOOD, *differing, cluster=TREE, ranks=2), "- -")

    def test_common_folder(self):
        hint = NEIGHBOURHOOD, "nbhd_common_dirname", "."
        self.assertEqual(self.parts(*hint, ranks=6, fs_type="lustre"), "0 0 0 0 0 0")
        self.assertEqual(self.parts(*hint, ranks=6, fs_type="local"), "0 0 0 0 4 4")

    def test_bad_descriptions(self):
        self.assertIn("host has 4 cores", self.parts(SHARED, ok=False, node_topology="core:3 pu:1"))
        self.assertIn("not an hwloc description", self.parts(SHARED, ok=False, node_topology="big"))
        self.assertIn("cannot read no.xml", self.parts(SHARED, ok=False, node_topology="no.xml"))
        self.assertIn("from 0 to 1", self.parts(SHARED, ok=False, node_devices="gpu0:2"))


harness.main()
