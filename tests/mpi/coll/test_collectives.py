"""The results of collectives, and their times against hand arithmetic."""

import random

import harness

# One switch, 1 GB/s, and 1 us from any node to any other.
STAR = """<platform version="4.1"><zone id="w" routing="Full">
<cluster id="c" prefix="n" suffix="" radical="0-15" speed="1Gf" bw="1GBps" lat="0.5us" core="4"/>
</zone></platform>"""
PLAIN = {**harness.PLAIN, "node.sockets": 1, "coll.reduce_bandwidth": "0.5GBps",
         "coll.block_time": 0}


class Collectives(harness.Case):
    def microseconds(self, name, size, ranks, per_node=1, **more):
        options = ["--platform", self.write("star.xml", STAR), "--ranks-per-node", per_node]
        how = dict(ranks=ranks, options=options, settings={**PLAIN, **more})
        return self.simulate("coll_timed", name, size, **how).summary["predicted_seconds"] * 1e6

    def test_results(self):
        self.mpich("coll_results", ranks=3)
        for ranks in (1, 2, 5, 8, 13):
            for limit in (0, 65536):
                how = dict(options=["--ranks-per-node", 3], settings={"p2p.eager_limit": limit})
                self.simulate("coll_results", ranks=ranks, **how)

    def test_blocks_that_are_mostly_empty(self):
        self.mpich("coll_sparse", ranks=3)
        for library in "generic", "openmpi":
            for ranks in 1, 7, 150:
                self.simulate("coll_sparse", ranks=ranks, settings={"mpi.library": library})

    def test_data_for_an_empty_block_is_refused(self):
        for limit in 0, 65536:
            told = self.simulate("coll_sparse", "unwanted", ranks=100, ok=False,
                                 settings={"p2p.eager_limit": limit}).stderr
            self.assertIn("expects 0 bytes from rank 70, which gives 4", told)

    def test_barrier_takes_a_round_for_each_doubling(self):
        self.assert_close(self.microseconds("barrier", 0, 8), 3)
        self.assert_close(self.microseconds("barrier", 0, 9), 4)
        overheads = {"network.send_overhead": "0.2us", "network.receive_overhead": "0.3us"}
        self.assert_close(self.microseconds("barrier", 0, 8, **overheads), 3 * 1.5)

    def test_a_call_is_set_up_once_whatever_its_rounds(self):
        self.assert_close(self.microseconds("barrier", 0, 8, **{"coll.call_time": "5us"}), 5 + 3)

    def test_two_levels(self):
        took = self.microseconds("barrier", 0, 16, per_node=4, **{"mpi.library": "mpich"})
        self.assert_close(took, 2 * 0.1 + 2 + 2 * 0.1, 1e-4)  # and the release has one byte

    def test_flags_in_a_node_take_a_latency_for_each_level_and_one_for_the_release(self):
        for ranks, levels in (2, 1), (5, 1), (6, 2), (21, 2), (22, 3):
            took = self.microseconds("barrier", 0, ranks, ranks, **{"p2p.node_overhead": "1us"})
            self.assert_close(took, (levels + 1) * 0.1, 0.01)
        # The leaders meet as soon as their flags are up, and then release the others.
        self.assert_close(self.microseconds("barrier", 0, 16, per_node=4), 0.1 + 2 + 0.1, 1e-3)

    def test_recursive_doubling(self):
        self.assert_close(self.microseconds("allreduce", 8, 8), 3 * (1 + 0.008 + 0.016))
        self.assert_close(self.microseconds("allgather", 1000, 8), 3 + 1 + 2 + 4)

    def test_halving_then_doubling(self):
        self.assert_close(self.microseconds("allreduce", 4000, 4), 4 + (2 + 1) * (1 + 2 + 1))

    def test_a_large_message_waits_for_its_receiver(self):
        self.assert_close(self.microseconds("bcast", 1000, 2), 1 + 1)
        self.assert_close(self.microseconds("bcast", 100000, 2), 3 + 100)

    def test_a_mismatch_names_both_calls(self):
        told = self.simulate("coll_timed", "mismatch", 1, ok=False).stderr
        both = r"called MPI_Bcast\n  rank 0, at coll_timed.c:\d+, called MPI_Barrier"
        self.assertRegex(told, both)

    def test_the_sides_of_an_intercommunicator_must_agree_on_the_root(self):
        told = self.simulate("coll_timed", "roots", 1, ranks=4, ok=False).stderr
        self.assertRegex(told, "takes rank [01] of the job for the root, and another rank [01]")


def listed(counts):
    return ",".join(map(str, counts))


def allgatherv(counts):
    starts = (sum(counts[:rank]) for rank in range(len(counts)))
    return (f"* MPI_Allgatherv sendbuf=MPI_IN_PLACE recvcounts={listed(counts)} "
            f"displs={listed(starts)}")


class Replayed(harness.Case):
    def on_star(self, records, ranks, per_node=1):
        return self.replayed(records, ranks, self.write("star.xml", STAR), per_node, PLAIN)


class UnequalBlocks(Replayed):
    def test_one_long_block_is_sent_whole_in_each_round(self):
        self.assert_close(self.on_star(allgatherv([8000, 0, 0, 0, 0, 0, 0, 0]), 8), 3 * 8 + 3, 0.05)

    def test_a_ring_sends_a_long_block_as_a_pipeline_of_pieces(self):
        """Ten pieces leave rank 0 back to back, and the last has three more hops to make."""
        took = self.on_star(allgatherv([10 * 32768, 0, 0, 0, 0]), 5)
        self.assert_close(took, 10 * 32.768 + 1 + 3 * (32.768 + 1))

    def test_halving_sends_a_share_only_towards_its_owner(self):
        """Rank 0 receives and combines all 4,000 bytes in each of two rounds. It copies them
        back at the end, as the others copied theirs to scratch space at the start."""
        took = self.on_star("* MPI_Reduce_scatter recvcounts=4000,0,0,0", 4)
        self.assert_close(took, 0.4 + 2 * (1 + 4 + 8) + 0.4)

    def test_pairwise_reduction_brings_everything_to_the_one_owner(self):
        took = self.on_star("* MPI_Reduce_scatter recvcounts=0,0,1000000,0", 4)
        self.assertGreater(took, 3 * 2000)
        self.assertLess(took, 3 * (2000 + 1000 + 3))


class Leaders(Replayed):
    def test_a_root_that_does_not_lead_its_node_costs_one_more_message(self):
        in_node, between = 0.1 + 2 * 0.1, 1 + 1  # of 1,000 bytes, which a node copies twice
        for root in 0, 1, 2, 3:
            extra = root % 2 * in_node
            took = self.on_star(f"* MPI_Bcast count=1000 root={root}", 4, per_node=2)
            self.assert_close(took, extra + between + in_node, 1e-5)

    def test_a_short_reduction_ends_in_the_node_of_its_root(self):
        """The other node's ranks copy their input first. The root's node reduces last: its leader
        copies and then sends, or else has the other rank's message waiting."""
        copy, in_node, between, combine = 0.1, 0.1 + 0.1 + 0.1, 1 + 1, 2
        first = copy + in_node + combine + between + combine + copy
        for root in 0, 1, 2, 3:
            took = self.on_star(f"* MPI_Reduce count=1000 root={root}", 4, per_node=2)
            self.assert_close(took, first + (in_node if root % 2 else copy) + combine, 1e-5)


class RingShortcut(Replayed):
    RANKS = 150
    MACHINES = [("fat-tree-lustre", 16), ("fat-tree-lustre", 1), ("cirrus", 36),
                ("ethernet-nfs", 8), ("torus", 4), ("dragonfly-gpfs", 2)]

    def check(self, records, tolerance, ranks=RANKS, **more):
        for machine in self.MACHINES:
            with self.subTest(machine=machine, records=records[:40]):
                short, played = (self.replayed(records, ranks, *machine,
                                               {"coll.ring_limit": limit, **more})
                                 for limit in (4, ranks))
                self.assert_close(short, played, tolerance)

    def test_short_messages(self):
        self.check("* MPI_Bcast count=16384 root=0", 0.01)
        self.check("* MPI_Allgather sendcount=1024 recvcount=1024", 0.01)

    def test_messages_that_fill_the_links(self):
        self.check("* MPI_Bcast count=1MiB root=7", 0.12)
        self.check("* MPI_Allgather sendcount=16000 recvcount=16000", 0.1)

    def test_a_late_rank_holds_up_all(self):
        self.check("5 sleep time=1ms\n* MPI_Allgather sendcount=4096 recvcount=4096\n"
                   "2 sleep time=1ms", 0.02)

    def test_rings_within_nodes_and_among_their_leaders(self):
        self.check("* MPI_Bcast count=100000 root=3", 0.1, ranks=128)

    def test_unequal_blocks(self):
        draw = random.Random(1)
        self.check(allgatherv([draw.randrange(4000) for _ in range(self.RANKS)]), 0.05)
        self.check(allgatherv([1_000_000] + [8] * (self.RANKS - 1)), 0.16)

    def test_long_or_offered_messages_are_played(self):
        self.check("* MPI_Allgather sendcount=20000 recvcount=20000", 0, ranks=30)
        self.check("* MPI_Bcast count=100000 root=0", 0, ranks=30, **{"p2p.eager_limit": 0})


harness.main()
