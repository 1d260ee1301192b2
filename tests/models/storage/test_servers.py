"""Where servers are, and I/O routers, against hand arithmetic."""

import harness
from storage_case import MIB, Case, write, zone

MODELS = ("queue", "flow")
EACH = 64 * MIB
FAST = dict(type="burst_buffer", targets=4, target_bandwidth="1TBps", server_bandwidth="1TBps",
            process_bandwidth="1TBps", stripe_count=4, stripe_size="1MiB", rpc_size="1MiB",
            target_latency="0s")
NODES = 'prefix="node-" suffix="" speed="1Gf" bw="10GBps" lat="1us"'
SHAPES = {
    "tree": f'<cluster id="c" {NODES} radical="0-15" topology="FAT_TREE" '
            'topo_parameters="2;4,4;1,2;1,1"/>',
    "dragonfly": f'<cluster id="c" {NODES} radical="0-15" topology="DRAGONFLY" '
                 'topo_parameters="2,1;1,1;2,1;4"/>',
    "flat": f'<cluster id="c" {NODES} radical="0-15"/>',
}


def behind_uplink(storage="", apart=""):
    return f"""<cluster id="c" {NODES} radical="0-19" router_id="edge"/>
        <zone id="store" routing="Floyd">{storage}
          <router id="gate"/><router id="storage-switch"/>
          <link id="inner" bandwidth="100GBps" latency="1us"/>
          <route src="gate" dst="storage-switch"><link_ctn id="inner"/></route>
        </zone>{apart}
        <link id="uplink" bandwidth="12.5GBps" latency="1us"/>
        <zoneRoute src="c" dst="store" gw_src="edge" gw_dst="gate">
          <link_ctn id="uplink"/></zoneRoute>"""


FAR = '<route src="node-0" dst="far"><link_ctn id="l0"/><link_ctn id="uplink"/></route>'


def floyd(routing="Floyd", more=""):
    hosts = "".join(f'<host id="node-{i}" speed="1Gf"/><link id="l{i}" bandwidth="10GBps"/>'
                    f'<route src="node-{i}" dst="leaf"><link_ctn id="l{i}"/></route>'
                    for i in range(4))
    return f"""<zone id="z" routing="{routing}"><router id="leaf"/><router id="far"/>{hosts}
        <link id="uplink" bandwidth="5GBps"/>
        <route src="leaf" dst="far"><link_ctn id="uplink"/></route>{more}</zone>"""


MOUNT = '<prop id="fs.mount" value="/scratch"/>'


class Servers(Case):
    def platform(self, body):
        return self.write("p.xml", '<platform version="4.1"><zone id="world" routing="Full">'
                                   f"{body}</zone></platform>")

    def run_on(self, body, nodes=4, sets=(), op="write", ok=True, **fs):
        options = [word for each in sets for word in ("--set", each)]
        steps = ["open:out%", *([write(EACH, 1, first=0)] if op == "read" else []), "time",
                 write(EACH, 1, first=0, op=op), "time"]
        return self.script(*steps, ranks=nodes, platform=self.platform(body), options=options,
                           ok=ok, **{**FAST, **fs})

    def expect(self, rate, body, nodes=4, sets=(), **how):
        for model in MODELS:
            with self.subTest(model=model):
                run = self.run_on(body, nodes, [*sets, f"network.model={model}"], **how)
                self.assert_close(nodes * EACH / run.times[1], rate, 0.06)


class Switches(Servers):
    def test_servers_are_in_the_zone_of_their_file_system(self):
        self.expect(12.5e9, behind_uplink(MOUNT), nodes=20)
        self.expect(1e9, behind_uplink(MOUNT), sets=["inner:bandwidth=1GBps"])

    def test_an_empty_zone_stands_for_the_one_around_it(self):
        self.expect(12.5e9, behind_uplink(f'<zone id="fs" routing="None">{MOUNT}</zone>'))

    def test_a_named_router(self):
        slow = ["inner:bandwidth=1GBps"]
        self.expect(1e9, behind_uplink(), sets=slow, switches="storage-switch")
        self.expect(12.5e9, behind_uplink(), sets=slow, switches="gate")
        self.expect(5e9, floyd(), switches="far")
        self.expect(5e9, floyd("Dijkstra"), switches="far", op="read")
        self.expect(5e9, floyd("Full", FAR), nodes=1, switches="far")

    def test_switches_of_each_shape(self):
        self.expect(40e9, SHAPES["tree"], switches="c-switch-0")
        self.expect(20e9, SHAPES["tree"], switches="c-switch-3")
        self.expect(20e9, SHAPES["tree"], switches="node-12", op="read")
        self.expect(10e9, SHAPES["tree"], switches="c-level2-1")
        self.expect(20e9, SHAPES["tree"], switches="c-level2-[0-1]", op="read")
        self.expect(10e9, SHAPES["dragonfly"], switches="c-switch-3")
        self.expect(10e9, SHAPES["flat"], sets=["network.hypercube=4;1,1"], switches="c-switch-3")

    def test_a_guess_is_announced(self):
        self.assertIn("fs.switches puts them elsewhere", self.run_on(behind_uplink()).stderr)
        for body in (behind_uplink(MOUNT), SHAPES["tree"]):
            self.assertNotIn("fs.switches", self.run_on(body).stderr)

    def test_an_unknown_name_lists_the_others(self):
        for key in ("switches", "routers"):
            run = self.run_on(SHAPES["tree"], ok=False, **{key: "c-switch-4"})
            self.assertRegex(run.stderr, rf'fs.{key}: .* "c-switch-4"; .* has c-switch-\[0-3\], '
                                         r"c-level2-\[0-1\], and the nodes node-0 to node-15")
        self.assertIn("edge, gate, storage-switch, c-switch-0",
                      self.run_on(behind_uplink(), ok=False, switches="storage").stderr)

    def test_a_named_router_must_be_reached(self):
        self.assertIn("has no route from node-0 to burst_buffer-server-0",
                      self.run_on(floyd("Full"), nodes=1, ok=False, switches="far").stderr)


class Routers(Servers):
    def test_each_carries_its_bandwidth(self):
        for count in (1, 3):
            for op in ("write", "read"):
                self.expect(count * 1e9, SHAPES["flat"], routers=count, router_bandwidth="1GBps",
                            op=op)

    def test_a_node_routes_over_its_own_link(self):
        self.expect(10e9, SHAPES["flat"], routers="node-15", router_bandwidth="100GBps")
        self.expect(4e9, SHAPES["flat"], routers="node-[0,15]", router_bandwidth="2GBps")

    def test_traffic_crosses_both_networks(self):
        self.expect(10e9, SHAPES["dragonfly"], routers="c-switch-[2,3]", router_bandwidth="1TBps")
        self.expect(1e9, behind_uplink(MOUNT), sets=["inner:bandwidth=1GBps"], routers="gate")

    def test_a_lone_request_is_stored_and_forwarded(self):
        times = [self.script("open:out", "time", write(MIB, 1), "time", **FAST, **more).times[1]
                 for more in ({}, dict(routers=1, router_bandwidth="1GBps", router_latency="5us"))]
        # Two hops at 1 GB/s in place of one at 100, and two more links each way.
        self.assert_close(times[1] - times[0], 2 * MIB / 1e9 - MIB / 100e9 + 4 * 5e-6, 0.005)

    def test_a_buffer_drains_through_the_routers_of_both(self):
        def durable(buffer, store):
            zones = (zone("flash", mount="/flash", drain_to="/store", routers=2,
                          router_bandwidth=buffer, **FAST) +
                     zone("store", mount="/store", routers=1, router_bandwidth=store, **FAST))
            return self.script("open:out", write(EACH, 1), zones=zones).summary["durable_seconds"]
        self.assert_close(durable("100GBps", "1GBps"), EACH / 1e9, 0.06)
        self.assertGreater(durable("0.25GBps", "100GBps"), EACH / 0.5e9)

    def test_platform_shows_them(self):
        shown = self.farside("platform", "show", self.platform(behind_uplink(MOUNT)), "--set",
                             "fs.routers=node-[18-19]", "--set", "fs.router_bandwidth=6GBps").stdout
        self.assertIn("switches and routers\n  edge, gate, storage-switch, c-switch-0\n", shown)
        self.assertIn("servers are on storage-switch\n"
                      "    behind 2 I/O routers at 6 GB/s, on node-[18-19]\n", shown)


if __name__ == "__main__":
    harness.main()
