"""Routes by arithmetic against SimGrid's and against the wiring, and several cards in a node."""

import re
from collections import Counter

import harness
from probe import DRAGONFLY, FLAT, MB, TORUS, TREE, Probe, shaped

CABLES = {"network.switch_bandwidth": "2GBps", "network.switch_latency": "1us",
          "network.global_bandwidth": "3GBps", "network.global_latency": "4us"}


class Routes(Probe):
    def test_arithmetic_gives_simgrids_routes(self):
        trees = [("1;6;1;1", 6), ("2;4,4;1,2;1,1", 16), ("2;4,3;1,2;1,2", 12),
                 ("3;2,3,4;1,2,3;1,1,1", 24), ("2;3,4;2,2;1,1", 12),
                 ("2;4,4;1,2;2,2", 16), ("3;2,2,4;1,2,2;1,2,2", 16), ("3;3,2,3;2,1,2;3,2,2", 18)]
        dragonflies = [("2,1;2,1;2,1;2", 16), ("3,4;3,3;4,2;1", 36), ("4,2;1,1;4,1;2", 32),
                       ("1,1;3,1;1,1;2", 6), ("1,1;1,1;1,1;3", 3)]
        shapes = [shaped("FAT_TREE", *tree) for tree in trees]
        shapes += [shaped("DRAGONFLY", *dragonfly) for dragonfly in dragonflies]
        shapes += [f'{shape} sharing_policy="{policy}"' for shape in (FLAT, TREE, DRAGONFLY)
                   for policy in ("SHARED", "FATPIPE")]
        shapes += ['radical="3,5-8"', FLAT + ' bb_bw="1GBps" bb_lat="1us" sharing_policy="SHARED"']
        for shape in shapes:
            with self.subTest(shape=shape):
                own, simgrids = (self.probe(mode, shape, servers=2).stdout.splitlines()
                                 for mode in ("routes", "simgrid-routes"))
                for line, expected in zip(own, simgrids, strict=True):
                    self.assertEqual(line, expected)

    def test_each_server_hangs_off_its_own_leaf(self):
        routes = {(int(a), int(b)): (int(latency), links) for a, b, latency, *links
                  in map(str.split, self.probe("routes", TREE, servers=4).stdout.splitlines())}
        for server in range(4):
            for host in range(16):
                near = host // 4 == server
                for latency, links in (routes[host, 16 + server], routes[16 + server, host]):
                    self.assertEqual((latency, len(links)), (15e6, 2) if near else (35e6, 4))


def dragonfly_ends(name, group, chassis, slots):
    """The routers that a link's name says it joins. Only a green link's leaves out the group."""
    numbers = [int(number) for number in re.findall(r"\d+", name)]
    if name.startswith("green"):
        return [(group * chassis + numbers[0]) * slots + slot for slot in numbers[1:3]]
    if name.startswith("black"):
        return [(numbers[0] * chassis + each) * slots + numbers[3] for each in numbers[1:3]]
    return numbers[2:4]


class Wiring(Probe):
    def walks(self, mode, shape, settings):
        """Gives the ends and the links' names of each route, whose latency must be their sum."""
        lines = self.probe(mode, shape, settings).stdout.splitlines()
        self.assertGreater(len(lines), 100)
        for a, b, latency, *links in map(str.split, lines):
            self.assertEqual(int(latency), sum(int(link.split(":")[2]) for link in links))
            yield int(a), int(b), [link.split(":")[0] for link in links]

    def follow(self, at, names, ends_of):
        for name in names:
            first, second = ends_of(name, at)[::1 if name.endswith("_UP") else -1]
            self.assertEqual(first, at, names)
            at = second
        return at

    def test_every_way_through_a_dragonfly_is_joined_up(self):
        shapes = (5, 2, 1, 4), (3, 5, 3, 3), (2, 1, 2, 2), (6, 3, 2, 1)
        for groups, cables, chassis, slots in shapes:
            routers = chassis * slots
            shape = shaped("DRAGONFLY", f"{groups},{cables};{chassis},2;{slots},1;2",
                           2 * groups * routers)
            for mode in "routes", "ways":
                blue = set()
                for a, b, names in self.walks(mode, shape,
                                              {**CABLES, "network.global_cables": "spread"}):
                    self.assertEqual(b // 2, self.follow(
                        a // 2, names[1:-1],
                        lambda name, at: dragonfly_ends(name, at // routers, chassis, slots)))
                    taken = [name for name in names if name.startswith("blue")]
                    self.assertLessEqual(len(taken), 1 if mode == "routes" else 2)
                    blue.update(taken)
                self.assertEqual(len(blue), groups * (groups - 1) * cables)
                ports = Counter(end for name in blue if name.endswith("_UP")
                                for end in dragonfly_ends(name, 0, chassis, slots))
                self.assertEqual(max(ports.values()), -(-(groups - 1) * cables // routers))

    def test_every_way_through_a_fat_tree_is_joined_up(self):
        def ends_of(name, _):
            return [int(number) for number in name.split("_")[2:4]]

        for parameters in "3;2,2,4;1,2,3;1,2,2", "3;2,2,4;2,2,2;2,1,1":
            shape = shaped("FAT_TREE", parameters, 16)
            for a, b, names in self.walks("ways", shape, CABLES):
                self.assertEqual(self.follow(a, names, ends_of), b)

    def test_hypercube_takes_one_hop_for_each_bit(self):
        def ends_of(name, _):
            return [int(number) for number in re.findall(r"\d+", name)[:2]]

        settings = {"network.hypercube": "3;2,1,3", "network.switch_latency": "1us"}
        for mode in "routes", "ways":
            used = set()
            for a, b, names in self.walks(mode, 'radical="0-23"', settings):
                self.assertEqual(self.follow(a // 3, names[1:-1], ends_of), b // 3)
                self.assertEqual(len(names), 2 + bin(a // 3 ^ b // 3).count("1"))
                used.update(names[1:-1])
            self.assertEqual(len(used), 8 * (2 + 1 + 3))

    def test_a_server_finds_a_hypercubes_last_node(self):
        seen = self.send([(0, 4, 12, MB), (0, 0, 12, MB)], 'radical="0-4"', servers=8,
                         network_hypercube="4;1")
        self.assert_close(max(seen["arrived"].values()), 2e-3, 0.02)

    def test_cables_between_switches(self):
        cables = {key.replace(".", "_"): value for key, value in CABLES.items()}
        tall = shaped("FAT_TREE", "3;4,2,2;1,1,1;1,1,1", 16)
        self.expect(22e-6, [(0, 0, 4, 0)], tall, **cables)
        self.expect(30e-6, [(0, 0, 8, 0)], tall, **cables)
        self.expect(25e-6, [(0, 0, 8, 0)], DRAGONFLY, **cables)
        self.expect(22e-6 + 8e-3, [(0, i, i + 4, 4 * MB) for i in range(4)], tall, 0.02, **cables)
        cables["network_global_bandwidth"] = "0.5GBps"
        self.expect(30e-6 + 2e-3, [(0, 0, 8, MB)], tall, **cables)

    def test_what_cannot_hold_is_refused(self):
        for shape, key, value in [
                (TORUS, "node.network_cards", 2), (FLAT, "node.network_cards", 17),
                (FLAT, "network.switch_latency", "1us"), (TREE, "network.global_latency", "1us"),
                (TREE, "network.switch_bandwidth", "1GB"), (TREE, "network.switch_bandwidth", 0),
                (TREE, "network.global_cables", "spread"), (TREE, "network.hypercube", "4;1,1"),
                (FLAT, "network.hypercube", "3;1,1"), (FLAT, "network.hypercube", "4"),
                (FLAT, "network.hypercube", "1;1,1,1,1,1,1,1,1"), (FLAT, "network.scatter", 1)]:
            self.assertIn(key, self.probe("send", shape, {key: value}, ok=False).stderr)


class Cards(Probe):
    """Nodes have 8 cores."""

    def streams(self, cores, size=MB):
        return [(0, (0, core), (1, core), size) for core in cores]

    def test_blocks_of_cores_share_a_card(self):
        for cards, cores, turns in (2, (0, 3), 2), (2, (3, 4), 1), (4, range(8), 2), (1, (0, 7), 2):
            for shape in FLAT, TREE, DRAGONFLY:
                self.expect(20e-6 + turns * 1e-3, self.streams(cores), shape,
                            node_network_cards=cards)
        self.expect(20e-6 + 2e-3, [(0, (0, 0), (1, 0), MB), (0, (0, 7), (1, 1), MB)],
                    node_network_cards=2)

    def test_devices_say_which_card_is_near(self):
        for cores, turns in ((0, 3), 2), ((4, 5), 2), ((5, 6), 1), ((2, 4), 1):
            self.expect(20e-6 + turns * 1e-3, self.streams(cores), node_network_cards=3,
                        node_devices="hsn0:1,hsn1:0,hsn2:1")

    def test_each_card_has_its_message_rate(self):
        self.expect(20e-6 + 3e-6, self.streams(range(8), 0), node_network_cards=2,
                    network_message_rate=1e6)

    def test_rails_stripe_large_messages(self):
        for rails, size, stripes in (2, MB, 2), (9, MB, 4), (1, MB, 1), (2, 32768, 1):
            self.expect(20e-6 + size / stripes / 1e9, self.streams([7], size), node_network_cards=4,
                        network_rails=rails)
        seen = self.send(self.streams([0], MB + 1), node_network_cards=2, network_rails=2)
        self.assertEqual(seen["reported"], {"0": [(MB + 1,)]})
        self.assert_close(seen["sent"][0], 5e-4, 1e-3)

    def test_stripes_take_different_spines(self):
        self.expect(40e-6 + 5e-4, [(0, 0, 15, MB)], TREE, node_network_cards=2, network_rails=2)

    def test_file_data_takes_all_cards(self):
        writes = [(0, 0, 16 + server, MB) for server in range(4)]
        for transfers in writes, [(0, b, a, size) for _, a, b, size in writes]:
            self.expect(15e-6 + 2e-3, transfers, servers=4, node_network_cards=2)

    def test_slow_links(self):
        for name, core, turns in ("n1", 7, 4), ("*_card_1_UP", 7, 4), ("*_card_1_UP", 0, 1):
            self.expect(20e-6 + turns * 1e-3, self.streams([core]), node_network_cards=2,
                        network_slow_links=f"{name}:0.25")

    def test_remembered_routes_have_cards_too(self):
        self.expect(20e-6 + 1e-3, self.streams((0, 7)), tolerance=0.005, node_network_cards=2,
                    network_cross_traffic="on")


class UpperSwitches(Probe):
    def test_routes_are_shortest_walks_to_the_named_switch(self):
        """Links are named after their ends, and switches count down from twice the hosts."""
        shape = shaped("FAT_TREE", "3;2,3,2;1,2,2;1,2,1", 12)
        routes = self.probe("routes", shape, servers="c-level2-[0-3],c-level3-[0-3]").stdout
        place = [*range(12), *range(23 - 6, 23 - 14, -1)]
        for line in routes.splitlines():
            source, sink, latency, *links = line.split()
            source, sink = int(source), int(sink)
            if source == sink or max(source, sink) < 12:
                continue
            at, cables = place[source], [link for link in links if link.startswith("link_from")]
            for cable in cables:
                low, high = map(int, cable.split("_")[2:4])
                start, end = (low, high) if "_UP" in cable else (high, low)
                self.assertEqual(start, at, line)
                at = end
            self.assertEqual(at, place[sink], line)
            self.assertEqual(int(latency), sum(int(link.split(":")[2]) for link in links))
            host, server = sorted((source, sink))
            if host < 12:
                shortest = 3 if server >= 16 else 2 if host // 6 == (server - 12) // 2 else 4
                self.assertEqual(len(cables), shortest, line)


if __name__ == "__main__":
    harness.main()
