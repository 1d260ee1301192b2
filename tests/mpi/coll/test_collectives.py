"""The results of collectives, and their times against hand arithmetic."""

import harness

# One switch, 1 GB/s, and 1 us from any node to any other.
STAR = """<platform version="4.1"><zone id="w" routing="Full">
<cluster id="c" prefix="n" suffix="" radical="0-15" speed="1Gf" bw="1GBps" lat="0.5us" core="4"/>
</zone></platform>"""
PLAIN = {
    "network.envelope": 0,
    "network.message_rate": 0,
    "network.send_overhead": 0,
    "network.receive_overhead": 0,
    "node.latency": "0.1us",
    "node.sockets": 1,
    "coll.reduce_bandwidth": "0.5GBps",
}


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

    def test_barrier_takes_a_round_for_each_doubling(self):
        self.assert_close(self.microseconds("barrier", 0, 8), 3)
        self.assert_close(self.microseconds("barrier", 0, 9), 4)
        overheads = {"network.send_overhead": "0.2us", "network.receive_overhead": "0.3us"}
        self.assert_close(self.microseconds("barrier", 0, 8, **overheads), 3 * 1.5)

    def test_two_levels(self):
        took = self.microseconds("barrier", 0, 16, per_node=4)
        self.assert_close(took, 2 * 0.1 + 2 + 2 * 0.1, 1e-5)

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


harness.main()
