"""Messages and requests mean what they do on MPICH, and mistakes are explained."""

import harness

APART = ["--ranks-per-node", 1]
PROTOCOLS = [
    {},
    {"p2p.handshake": "off"},
    {"p2p.eager_limit": 0, "p2p.progress": "hardware"},
    {"p2p.eager_limit": "1GiB", "p2p.eager_window": 1},
    {"network.model": "flow"},
]


class Meaning(harness.Case):
    def check(self, name, *arguments, ranks=2, protocols=PROTOCOLS):
        for settings in protocols:
            for options in ([], APART):
                with self.subTest(settings=settings, options=options):
                    result = self.simulate(
                        name, *arguments, ranks=ranks, options=options, settings=settings
                    )
                    self.assertEqual(result.stdout, "done\n" * ranks)

    def test_modes(self):
        self.mpich("p2p_modes")
        self.check("p2p_modes")

    def test_long_lists_of_requests(self):
        self.mpich("p2p_long_lists", ranks=1)
        self.simulate("p2p_long_lists", ranks=1)
        told = self.simulate("p2p_long_lists", "stale", ranks=1, ok=False).stderr
        self.assertIn("which is no request or has been freed", told)

    def test_requests(self):
        self.mpich("p2p_requests", ranks=1)
        self.check("p2p_requests", "cancel-sends", ranks=1)

    def test_matching_follows_the_standard(self):
        self.mpich("p2p_matching", 5, 100)
        self.check("p2p_matching", 40, 100)

    def test_long_backlog(self):
        self.check("p2p_matching", 0, 200000, protocols=[{}])

    def test_error_classes_are_mpichs(self):
        expected = self.mpich("p2p_errors", ranks=1).stdout.splitlines()
        self.assertEqual(len(expected), 34)
        actual = self.simulate("p2p_errors", "all", ranks=1).stdout.splitlines()
        self.assertEqual(actual, expected)


class Reports(harness.Case):
    def report(self, way, outcome="deadlock"):
        result = self.simulate("p2p_stuck", way, ok=False, settings={"mpi.poll_limit": 1000})
        self.assertEqual(result.summary["outcome"], outcome)
        return result.stderr

    def test_large_sends_in_both_directions(self):
        report = self.report("sends")
        self.assertIn("rank 1 to receive its message of 131072 bytes with tag 3", report)
        self.assertIn("p2p.eager_limit", report)
        self.assertIn("rank 0 -> 1 -> 0", report)
        self.simulate("p2p_stuck", "sends", settings={"p2p.eager_limit": "1MiB"})

    def test_wrong_tag(self):
        self.assertIn(
            "a message from rank 1 with tag 4, while one from rank 1 with tag 3 lies unreceived",
            self.report("tags"),
        )

    def test_several_requests(self):
        self.assertRegex(
            self.report("any"),
            r"from any rank with tag 3 \(started at .*p2p_stuck.c:\d+\), or 1 more request\b",
        )

    def test_endless_polling(self):
        self.assertIn("a message from rank 1 with any tag", self.report("polls"))

    def test_send_left_for_finalize(self):
        self.assertRegex(self.report("finalize"), "MPI_Finalize.*rank 1 to receive its message")

    def test_truncation(self):
        self.assertRegex(
            self.report("truncated", "failed"), "message of 9 bytes.*tag 3.*buffer of 4 bytes"
        )


if __name__ == "__main__":
    harness.main()
