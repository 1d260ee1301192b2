#include "platform/smpi_keys.h"

#include "platform/document.h"

static const struct smpi_key keys[] = {
    {"network/model", NETWORK_MODEL, NULL},
    {"network/latency-factor", SAME_VALUE, "network.latency_factor"},
    {"network/bandwidth-factor", SAME_VALUE, "network.bandwidth_factor"},
    {"smpi/lat-factor", SAME_VALUE, "network.latency_factor"},
    {"smpi/bw-factor", SAME_VALUE, "network.bandwidth_factor"},
    {"network/crosstraffic", SAME_VALUE, "network.cross_traffic"},
    {"network/TCP-gamma", SAME_VALUE, "network.tcp_window"},
    {"network/weight-S", SAME_VALUE, "network.sharing_weight"},
    {"network/loopback-bw", SAME_VALUE, "node.copy_bandwidth"},
    {"network/loopback-lat", SAME_VALUE, "node.latency"},
    {"smpi/os", SAME_VALUE, "network.send_overhead"},
    {"smpi/ois", SAME_VALUE, "network.isend_overhead"},
    {"smpi/or", SAME_VALUE, "network.receive_overhead"},
    {"smpi/send-is-detached-thresh", SAME_VALUE, "p2p.eager_limit"},
    {"smpi/simulate-computation", COMPUTE_MODE, "compute.mode"},
    {"smpi/host-speed", SAME_VALUE, "compute.host_speed"},
    {"smpi/cpu-threshold", SAME_VALUE, "compute.threshold"},
    {"smpi/wtime", SAME_VALUE, "compute.clock_time"},
    {"contexts/stack-size", KIBIBYTES, "rank.stack_size"},
    {"smpi/privatization", PRIVATIZATION, "rank.privatize"},
    {"smpi/auto-shared-malloc-thresh", SAME_VALUE, "memory.fold_threshold"},
    {"smpi/iprobe", SAME_VALUE, "mpi.poll_time"},
    {"smpi/test", SAME_VALUE, "mpi.poll_time"},
    {"smpi/init", SAME_VALUE, "mpi.init_time"},
    {"smpi/finalization-barrier", SAME_VALUE, "mpi.finalize_barrier"},
    {"smpi/display-timing", FOR_SMPIRUN, NULL},
    {"tracing", FOR_SMPIRUN, NULL},
    {"tracing/smpi", FOR_SMPIRUN, NULL},
    {"tracing/filename", FOR_SMPIRUN, NULL},
    {"tracing/smpi/format", FOR_SMPIRUN, NULL},
};

/* Known to some release of SimGrid, and with no equivalent. */
static const char *const ignored_keys[] = {
    "bmf/max-iterations",
    "bmf/precision",
    "contexts/factory",
    "contexts/guard-size",
    "contexts/nthreads",
    "contexts/parallel-threshold",
    "contexts/synchro",
    "cpu/maxmin-selective-update",
    "cpu/model",
    "cpu/optim",
    "cpu/solver",
    "debug/breakpoint",
    "debug/clean-atexit",
    "debug/stacktrace",
    "debug/verbose-exit",
    "disk/model",
    "disk/solver",
    "exception/cutpath",
    "host/model",
    "host/solver",
    "maxmin/concurrency-limit",
    "maxmin/precision",
    "model-check/replay",
    "model-check/timeout",
    "network/coordinates",
    "network/maxmin-selective-update",
    "network/optim",
    "network/sender-gap",
    "network/solver",
    "ns3/TcpModel",
    "ns3/seed",
    "path",
    "plugin",
    "plugin/dvfs/governor",
    "plugin/dvfs/max-pstate",
    "plugin/dvfs/min-pstate",
    "plugin/dvfs/sampling-rate",
    "smpi/IB-penalty-factors",
    "smpi/allgather",
    "smpi/allgatherv",
    "smpi/allreduce",
    "smpi/alltoall",
    "smpi/alltoallv",
    "smpi/async-small-thresh",
    "smpi/barrier",
    "smpi/barrier-collectives",
    "smpi/bcast",
    "smpi/buffering",
    "smpi/coll-selector",
    "smpi/comp-adjustment-file",
    "smpi/display-allocs",
    "smpi/errors-are-fatal",
    "smpi/gather",
    "smpi/grow-injected-times",
    "smpi/hostfile",
    "smpi/iprobe-cpu-usage",
    "smpi/keep-temps",
    "smpi/list-leaks",
    "smpi/map",
    "smpi/np",
    "smpi/papi-events",
    "smpi/pedantic",
    "smpi/privatize-libs",
    "smpi/reduce",
    "smpi/reduce_scatter",
    "smpi/replay",
    "smpi/scatter",
    "smpi/shared-malloc",
    "smpi/shared-malloc-blocksize",
    "smpi/shared-malloc-hugepage",
    "smpi/tmpdir",
    "smpi/trace-call-location",
    "smpi/trace-call-use-absolute-path",
    "storage/max-file-descriptors",
    "storage/model",
    "surf/precision",
    "tracing/actor",
    "tracing/basic",
    "tracing/categorized",
    "tracing/comment",
    "tracing/comment-file",
    "tracing/disable-destroy",
    "tracing/disable_link",
    "tracing/disable_power",
    "tracing/platform",
    "tracing/platform/topology",
    "tracing/precision",
    "tracing/smpi/computing",
    "tracing/smpi/display-sizes",
    "tracing/smpi/format/ti-one-file",
    "tracing/smpi/group",
    "tracing/smpi/internals",
    "tracing/smpi/sleeping",
    "tracing/uncategorized",
    "tracing/vm",
};

/* Earlier and later names, besides those that differ only in hyphens and underscores. */
static const char *const renamed_keys[][2] = {
    {"smpi/running-power", "smpi/host-speed"},
    {"smpi/use-shared-malloc", "smpi/shared-malloc"},
    {"smpi/privatize-global-variables", "smpi/privatization"},
    {"smpi/async-small-thres", "smpi/async-small-thresh"},
    {"smpi/send-is-detached-thres", "smpi/send-is-detached-thresh"},
    {"smpi/barrier-finalization", "smpi/finalization-barrier"},
    {"precision/timing", "surf/precision"},
    {"precision/work-amount", "maxmin/precision"},
    {"workstation/model", "host/model"},
    {"clean-atexit", "debug/clean-atexit"},
    {"verbose-exit", "debug/verbose-exit"},
    {"TCP-gamma", "network/TCP-gamma"},
};

static bool spelled_alike(const char *a, const char *b)
{
    for (; *a && *b; a++, b++)
        if (*a != *b && !(strchr("-_", *a) && strchr("-_", *b)))
            return false;
    return *a == *b;
}

struct smpi_key smpi_key_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(renamed_keys); i++)
        if (spelled_alike(name, renamed_keys[i][0]))
            name = renamed_keys[i][1];
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (spelled_alike(name, keys[i].name))
            return keys[i];
    for (size_t i = 0; i < G_N_ELEMENTS(ignored_keys); i++)
        if (spelled_alike(name, ignored_keys[i]))
            return (struct smpi_key){ignored_keys[i], NO_EFFECT, NULL};
    return (struct smpi_key){NULL, NO_EFFECT, NULL};
}

bool smpi_key_refuse(const char *name, GError **error)
{
    const char *known[G_N_ELEMENTS(keys) + G_N_ELEMENTS(ignored_keys) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        known[i] = keys[i].name;
    memcpy(known + G_N_ELEMENTS(keys), ignored_keys, sizeof ignored_keys);
    g_autofree char *nearest = suggestion_for(name, known);
    return error_set(error, "SMPI has no configuration key \"%s\"%s", name, nearest);
}
