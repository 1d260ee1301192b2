"""The memory of `tools/bench growth` is little more than what the programs themselves ask for."""

import harness

RANKS = 4096
MOST_KIB_OF_A_RANK = 36
# The bytes that each rank's own arrays have for each other rank.
OWN_BYTES = {"alltoallv": 12, "alltoallw": 16, "allgatherv": 9, "one_word": 0, "lock_chain": 0,
             "scan": 0, "otf2": 0}


class Growth(harness.Case):
    def test_memory_is_not_ranks_times_ranks(self):
        printed = self.execute(harness.SOURCE / "tools" / "bench", "growth", "--repeats", 1,
                               "--farside", harness.BUILD, "--ranks", RANKS // 4,
                               "--cases", *OWN_BYTES).stdout
        rows = [line.split("|") for line in printed.splitlines()[-len(OWN_BYTES):]]
        for (name, own), row in zip(OWN_BYTES.items(), rows, strict=True):
            with self.subTest(name):
                self.assertIn(name, row[1])
                self.assertLess(int(row[5].replace(",", "")) * 1024,
                                RANKS * (MOST_KIB_OF_A_RANK + own * RANKS / 1024))


harness.main()
