"""Groups, communicators and topologies mean what they do on MPICH, and exist only once."""

import harness


class Communicators(harness.Case):
    def check(self, name, *sizes):
        self.mpich(name, ranks=sizes[0])
        for ranks in sizes:
            with self.subTest(ranks=ranks):
                result = self.simulate(name, ranks=ranks, options=["--ranks-per-node", 3])
                self.assertEqual(result.stdout, "done\n" * ranks)

    def test_groups_against_lists(self):
        self.check("comm_groups", 3, 1, 50)

    def test_creation(self):
        self.check("comm_creation", 3, 4, 37)

    def test_topologies(self):
        self.check("comm_topologies", 4, 7, 64)

    def test_dimensions_and_error_classes_are_mpichs(self):
        expected = self.mpich("comm_answers", ranks=1).stdout.splitlines()
        actual = self.simulate("comm_answers", "all", ranks=1).stdout.splitlines()
        self.assertGreater(len(expected), 6000)
        self.assertEqual(len(actual), len(expected))
        self.assertEqual([pair for pair in zip(actual, expected) if pair[0] != pair[1]], [])

    def test_creation_costs_the_collectives_that_mpich_uses(self):
        def seconds(*steps):
            result = self.simulate("comm_timed", *steps, ranks=12, options=["--ranks-per-node", 3])
            return result.summary["predicted_seconds"]

        self.assertGreater(seconds("dup"), 0)
        self.assert_close(seconds("dup"), seconds("allreduce"))
        self.assert_close(seconds("split"), seconds("allgather", "allreduce"))

    def test_a_distributed_graphs_edges_travel(self):
        def seconds(step):
            result = self.simulate("comm_timed", step, ranks=3, options=on_tree)
            return result.summary["predicted_seconds"]

        on_tree = ["--platform", harness.SOURCE / "examples" / "fat-tree-1024.xml",
                   "--ranks-per-node", 1]
        # Each edge's 8 bytes go to both of its ends, over rank 0's link of 12.5 GB/s.
        self.assert_close(seconds("edges=500000") - seconds("edges=0"), 500000 * 16 / 12.5e9, 0.02)

    def test_memory_is_not_ranks_times_ranks(self):
        ranks = 16384
        one_list_for_each_rank = ranks * ranks * 4
        peak = int(self.simulate("comm_crowd", ranks=ranks).stdout) * 1024
        self.assertLess(peak, one_list_for_each_rank / 2)


if __name__ == "__main__":
    harness.main()
