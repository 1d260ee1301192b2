"""Messages within a node, by cache, NUMA region and socket. Times are in microseconds."""

import harness

NODE = """<platform version="4.1"><zone id="w" routing="Full">
<cluster id="c" prefix="n" suffix="" radical="0-0" speed="1Gf" bw="1GBps" lat="5us" core="16"/>
</zone></platform>"""
# Cores 0 and 1 share a cache, 0 to 3 a region, and 0 to 7 a socket.
MACHINE = {
    **harness.PLAIN,
    "node.topology": "pack:2 numa:2 l3:2 core:2 pu:1",
    "node.latency": "1us",
    "node.cross_cache_latency": "2us",
    "node.cross_region_latency": "4us",
    "node.cross_socket_latency": "8us",
    "node.copy_bandwidth": "1GBps",
    "node.cache_bandwidth": "4GBps",
    "p2p.handshake": "off",
    "p2p.single_copy": "on",
}
MB = 1000000


def messages(pairs, size):
    """Each receiver asks first, so that ranks can both send and receive."""
    return "\n".join([
        *(f"{to} MPI_Irecv count={size} source={source}" for source, to in pairs),
        *(f"{source} MPI_Send count={size} dest={to}" for source, to in pairs),
        *(f"{to} MPI_Wait" for _, to in pairs)])


class Copies(harness.Case):
    def expect(self, expected, records, tolerance=1e-3, **more):
        settings = {key.replace("_", ".", 1): value for key, value in more.items()}
        took = self.replayed(records, 16, self.write("node.xml", NODE), 16, {**MACHINE, **settings})
        self.assert_close(took, expected, tolerance)

    def test_latency_grows_with_the_distance(self):
        for peer, latency in (1, 1), (2, 3), (4, 5), (8, 9):
            self.expect(latency + 0.008, messages([(0, peer)], 8), 1e-2)

    def test_only_a_single_copy_pins_its_pages(self):
        pinning = {"p2p_pin_time": "2.048us"}  # half a nanosecond for each byte
        self.expect(1 + 1000 + 500, messages([(0, 1)], MB), **pinning)
        self.expect(1 + 1000, messages([(0, 1)], MB), **pinning, p2p_single_copy="off")
        self.expect(1 + 2 * 4, messages([(0, 1)], 4000), **pinning)

    def test_each_further_rank_adds_to_the_polling(self):
        self.expect(1 + 14 * 3 + 0.008, messages([(0, 1)], 8), p2p_node_peer_time="3us")
        self.expect(2 * 1 + 14 * 3 + 1000, messages([(0, 1)], MB), p2p_node_peer_time="3us",
                    p2p_handshake="on")

    def test_ranks_can_be_dealt_round_the_regions(self):
        for peer, latency in (1, 5), (2, 9), (4, 1), (8, 3):
            self.expect(latency + 0.008, messages([(0, peer)], 8), 1e-2, node_distribution="cyclic")

    def test_a_broadcast_through_shared_memory(self):
        """The root copies one of ten pieces in. Each is then seen and read across the sockets."""
        self.expect(100 + 10 * (9 + 100) + 9, f"* MPI_Bcast count={MB} root=0", 0.01,
                    coll_bcast="shared:segment=100000", p2p_handshake="on")
        self.expect(1000 + 9 + 8 * 1000 + 9, f"* MPI_Bcast count={MB} root=0", 0.02,
                    coll_bcast="shared", p2p_handshake="on", node_cross_socket_bandwidth="1GBps")

    def test_a_shared_buffer_is_fast_only_within_a_cache(self):
        self.expect(1 + 2 * 1, messages([(0, 1)], 4000), node_cache_size=MB)
        self.expect(3 + 2 * 4, messages([(0, 2)], 4000), node_cache_size=MB)
        self.expect(1 + 2 * 8, messages([(0, 1)], 4000), node_cache_size=MB,
                    p2p_node_buffer_bandwidth="0.5GBps")

    def test_what_fits_in_the_cache_is_copied_at_its_speed(self):
        """Source and destination are 2 MB, and two thirds of a cache can be used."""
        one = messages([(0, 2)], MB)
        self.expect(3 + 250, one, node_cache_size=3 * MB)
        self.expect(3 + 125 + 500, one, node_cache_size=3 * MB // 2)
        self.expect(3 + 1000, one, node_cache_size=0)

    def test_cores_compete_for_their_cache(self):
        self.expect(5 + 125 + 500, messages([(0, 4), (1, 5)], MB), node_cache_size=3 * MB)
        self.expect(5 + 250, messages([(0, 4), (1, 6)], MB), node_cache_size=3 * MB)
        self.expect(5 + 1000, messages([(0, 4), (1, 5)], MB), 0.03, node_cache_size=6 * MB,
                    node_shared_cache_bandwidth="2GBps")

    def test_each_region_has_its_part_of_the_memory(self):
        slow = {"node_memory_bandwidth": "1GBps"}
        self.expect(3 + 2000, messages([(0, 2)], MB), **slow)
        self.expect(3 + 2000, messages([(0, 2), (4, 6)], MB), **slow)
        self.expect(3 + 4000, messages([(0, 2), (1, 3)], MB), **slow)
        self.expect(5 + 1000, messages([(0, 4)], MB), **slow)
        self.expect(3 + 250, messages([(0, 2)], MB), **slow, node_cache_size=3 * MB)

    def test_only_unchanged_data_stays_off_the_link_between_sockets(self):
        link = {"node_cross_socket_bandwidth": "0.5GBps", "node_cache_size": 3 * MB}
        self.expect(9 + 250, messages([(0, 8)], MB), **link)
        self.expect(9 + 2000, messages([(0, 8)], MB), **link, p2p_single_copy="off")

    def test_a_core_copies_both_in_and_out(self):
        both = messages([(0, 2), (2, 0)], MB)
        self.expect(3 + 1000, both)
        self.expect(3 + 2000, both, 0.04, p2p_single_copy="off")


harness.main()
