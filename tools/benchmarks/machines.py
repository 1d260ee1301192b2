"""The measured machines, and the tables of their rows in measurements/."""

import csv
from dataclasses import dataclass
from pathlib import Path

MEASUREMENTS = Path(__file__).resolve().parent / "measurements"
NOMINAL_PLATFORM = "fat-tree-lustre"

# A row of a table, in the columns of `farside calibrate`. Its `note` is the kind of work.
Case = dict[str, str]


@dataclass(frozen=True)
class Machine:
    title: str
    platform: str
    data_sheet: tuple[str, ...]  # its published figures, as edits of NOMINAL_PLATFORM
    not_validated: str


@dataclass(frozen=True)
class Table:
    machine: Machine
    # Where the fit needed every row: its values, from whose slopes the error of a row left out is
    # estimated, and the most ranks of a row on which those slopes are affordable.
    fitted_values: tuple[str, ...] = ()
    most_ranks_for_slopes: int = 1 << 30
    smpi_runs_it: bool = False


ARCHER = Machine("ARCHER", "archer", ("tree:core=24", "tree:bw=10GBps", "fs.targets=48",
                                      "fs.servers=0", "fs.target_bandwidth=625MBps"),
                 "Messages, RMA, stripe sizes other than 1 MiB")
ARCHER2 = Machine("ARCHER2", "archer2", ("tree:core=128", "tree:bw=200Gbps"),
                  "RMA, files but for trends, collectives on over 2 nodes")
CIRRUS = Machine("Cirrus", "cirrus", ("tree:core=36", "tree:bw=56Gbps", "fs.targets=14",
                                      "fs.servers=0", "fs.target_bandwidth=767MBps"),
                 "RMA, reductions, collectives on over 2 nodes")
CIRRUS_E1000 = Machine("Cirrus with E1000", "cirrus-e1000", ("tree:core=36", "tree:bw=56Gbps"),
                       "Collective I/O, metadata, files on over 4 nodes")
COOLMUC2 = Machine("CoolMUC-2", "coolmuc2", ("tree:core=28", "tree:bw=56Gbps"),
                   "Large transfers, collectives, files")
COSMA5 = Machine("COSMA5", "cosma5", ("tree:core=16", "tree:bw=40Gbps", "fs.type=gpfs",
                                      "fs.targets=2", "fs.servers=0", "fs.target_bandwidth=10GBps"),
                 "Messages, RMA, reads, metadata")
COSMA6 = Machine("COSMA6", "cosma6", ("tree:core=16", "tree:bw=40Gbps", "fs.targets=120",
                                      "fs.servers=8", "fs.server_bandwidth=40Gbps"),
                 "Messages, RMA")
HAZEL_HEN = Machine("Hazel Hen", "hazel-hen", ("tree:core=24", "tree:bw=10GBps"),
                    "Messages, atomics, contention, files")
LUMI = Machine("LUMI", "lumi", ("tree:core=64", "tree:bw=200Gbps", "node.sockets=1"),
               "Several ranks to a node, GPUs, RMA, files")
SUPERMUC2 = Machine("SuperMUC", "supermuc2", ("tree:core=28", "tree:bw=56Gbps"),
                    "Messages, atomics, contention, files")

# Shipped platforms of real machines that have no rows.
UNMEASURED = ["Leonardo"]

TABLES = {
    "archer": Table(ARCHER),
    "archer-ior": Table(ARCHER),
    "archer-metadata": Table(ARCHER),
    "archer2-collectives": Table(ARCHER2),
    "cirrus-collectives": Table(CIRRUS),
    "cirrus-network": Table(CIRRUS, ("fabric:bw", "fabric:lat", "network.send_overhead"),
                            smpi_runs_it=True),
    "cirrus": Table(CIRRUS, ("fs.target_bandwidth", "fs.interleave_penalty",
                             "fs.process_bandwidth", "fs.commit_time", "io.piece_time")),
    "cirrus-e1000": Table(CIRRUS_E1000),
    "coolmuc2-locks": Table(COOLMUC2),
    "cosma5": Table(COSMA5),
    "cosma6": Table(COSMA6, ("fs.target_bandwidth", "fs.server_bandwidth", "fs.process_bandwidth",
                             "fs.stall_time", "fs.commit_time"), most_ranks_for_slopes=1024),
    "hazel-hen-windows": Table(HAZEL_HEN, (
        "aries:bw", "rma.overhead", "rma.eager_overhead", "rma.bounce_bandwidth",
        "rma.rendezvous_overhead", "rma.flush_overhead", "node.cache_bandwidth",
        "p2p.node_buffer_bandwidth", "rma.node_software_overhead", "rma.node_eager_overhead",
        "rma.node_bounce_bandwidth", "rma.node_rendezvous_overhead", "rma.window_overhead",
        "rma.segment_overhead")),
    "lumi-collectives": Table(LUMI),
    "supermuc2": Table(SUPERMUC2, (
        "island:bw", "rma.overhead", "rma.eager_overhead", "rma.bounce_bandwidth",
        "rma.rendezvous_overhead", "node.copy_bandwidth", "rma.node_software_overhead",
        "rma.node_eager_overhead", "rma.node_bounce_bandwidth", "rma.node_rendezvous_overhead"),
        smpi_runs_it=True),
}


def read_cases(table: str) -> list[Case]:
    with open(MEASUREMENTS / f"{table}.csv", newline="") as file:
        return list(csv.DictReader(line for line in file if not line.startswith("#")))


def is_fitted(case: Case) -> bool:
    return case.get("fit") != "no"
