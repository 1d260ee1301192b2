"""A replay refuses the sizes that a live run refuses, and no others."""

import shutil

import harness
from tracing import FAT_TREE, ON_TREE, Case

RANKS = 4
REDUCTIONS = "Reduce", "Allreduce", "Scan", "Exscan", "Reduce_scatter"
COPIES = ("Gather", "Scatter", "Allgather", "Alltoall", "Gatherv", "Scatterv", "Allgatherv",
          "Alltoallv")
BYTE = 6  # in SMPI's traces


def is_wrong(call, send, receive, odd):
    """Rank 2 adds `odd` to its counts, and rank 0 is the root."""
    if call not in COPIES:
        return odd != 0
    givers = [0] if call.startswith("Scatter") else [0, odd]
    takers = [0] if call.startswith("Gather") else [0, odd]
    return send + max(givers) > receive + min(takers)


def text_line(call, send, receive):
    sends, receives, at = (",".join([str(n)] * RANKS) for n in (send, receive, 0))
    return f"MPI_{call} " + {
        "Gatherv": f"sendcount={send} recvcounts={receives} displs={at}",
        "Allgatherv": f"sendcount={send} recvcounts={receives} displs={at}",
        "Scatterv": f"sendcounts={sends} displs={at} recvcount={receive}",
        "Alltoallv": f"sendcounts={sends} sdispls={at} recvcounts={receives} rdispls={at}",
        "Reduce_scatter": f"recvcounts={receives}",
    }.get(call, f"sendcount={send} recvcount={receive}" if call in COPIES else f"count={send}")


def smpi_line(call, send, receive):
    sends, receives = (" ".join([str(n)] * RANKS) for n in (send, receive))
    fields = {
        "Bcast": f"{send} 0", "Reduce": f"{send} 0 0", "Reduce_scatter": f"{receives} 0",
        "Gather": f"{send} {receive} 0 {BYTE}", "Scatter": f"{send} {receive} 0 {BYTE}",
        "Allgather": f"{send} {receive} {BYTE}", "Alltoall": f"{send} {receive} {BYTE}",
        "Gatherv": f"{send} {receives} 0 {BYTE}", "Scatterv": f"{sends} {receive} 0 {BYTE}",
        "Allgatherv": f"{send} {receives} {BYTE}", "Alltoallv": f"0 {sends} 0 {receives} {BYTE}",
    }.get(call, f"{send} 0")
    return f"{call.lower().replace('_', '')} {fields} {BYTE}"


class Mismatches(Case):
    def refusal(self, *lines):
        self.write("t.txt", "\n".join(["farside-trace 1", f"ranks {RANKS}", *lines]))
        return self.replay("t.txt", ok=False).stderr

    def assert_agree(self, call, send, receive, odd):
        ok = not is_wrong(call, send, receive, odd)
        results = [self.simulate("traced_sizes", call, send, receive, odd, ranks=RANKS, ok=ok)]
        for start, line in (f"farside-trace 1\nranks {RANKS}\n", text_line), ("", smpi_line):
            self.write("t.txt", start + "".join(
                f"{rank} {line(call, send + odd * (rank == 2), receive + odd * (rank == 2))}\n"
                for rank in range(RANKS)))
            results.append(self.replay("t.txt", ok=ok))
        for result in [] if ok else results:
            self.assertRegex(result.stderr, rf"MPI_{call} expects \d+ bytes from rank \d, which")

    def test_every_collective_live_and_in_each_text_format(self):
        for call in "Bcast", *REDUCTIONS, *COPIES:
            for sizes in (64, 64, 0), (64, 32, 0), (32, 64, 0), (64, 64, 8), (64, 64, -8):
                with self.subTest(call=call, sizes=sizes):
                    self.assert_agree(call, *sizes)

    def test_a_count_that_is_left_out(self):
        self.assertIn("MPI_Scatter expects 0 bytes from rank 0, which gives 1073741824",
                      self.refusal("* MPI_Scatter sendcount=1GiB"))
        self.assertIn("MPI_Reduce expects 0 bytes",
                      self.refusal("0 MPI_Reduce", "1-3 MPI_Reduce count=1GiB"))

    def test_collectives_with_requests_and_among_neighbours(self):
        wrong = "sendcount=16 recvcount=8"
        ring = "* MPI_Cart_create ndims=1 dims=4 periods=1 comm_cart=1"
        for lines in ([f"* MPI_Iallgather {wrong}", "* MPI_Waitall count=1 requests=1"],
                      [f"* MPI_Alltoall_init {wrong}", "* MPI_Start", "* MPI_Wait"],
                      [ring, f"* MPI_Neighbor_alltoall {wrong} comm=1"]):
            with self.subTest(lines):
                self.assertRegex(self.refusal(*lines), "expects 8 bytes from rank .*gives 16")

    def test_one_buffer_named_twice(self):
        self.assertIn("use MPI_IN_PLACE",
                      self.refusal("* MPI_Allreduce count=8 sendbuf=1:64 recvbuf=1:64"))

    def test_sizes_that_smpi_loses_are_no_mismatch(self):
        if not shutil.which("smpicc", path="/usr/bin"):
            self.skipTest("SMPI is not installed")
        source = harness.SOURCE / "tests" / "trace" / "traced_sizes.c"
        self.execute("/usr/bin/smpicc", "-w", source, "-o", "on_smpi")
        self.execute("/usr/bin/smpirun", "-np", RANKS, "-platform", FAT_TREE, "-trace-ti",
                     "-trace-file", "smpi.txt", "--cfg=smpi/simulate-computation:no",
                     "./on_smpi", "derived", 0, 0, 0)
        live = self.simulate("traced_sizes", "derived", 0, 0, 0, ranks=RANKS, options=ON_TREE)
        self.assert_close(self.seconds("smpi.txt", *ON_TREE),
                          live.summary["predicted_seconds"], 0.01)


harness.main()
