/* The cases that run when none is given. */
#include "probe.h"

static void run_pair(const char *test, const char *variant, int peer, int bytes, int count)
{
    struct trial trial = {.peer = peer, .bytes = bytes, .count = count};
    snprintf(trial.test, WORD, "%s", test);
    snprintf(trial.variant, WORD, "%s", variant);
    trial_run(&trial);
}

static void run_pair_suite(int peer)
{
    static const char *const windows[] = {"allocate", "create"};
    for (int bytes = 8; bytes <= 2 * MIB; bytes *= 8)
        run_pair("pingpong", "plain", peer, bytes, 1);
    run_pair("stream", "plain", peer, 8, 64);
    run_pair("stream", "plain", peer, 256 * KIB, 8);
    for (int bytes = 8; bytes <= 2 * MIB; bytes *= 8) {
        run_pair("put", "allocate", peer, bytes, 1);
        run_pair("get", "allocate", peer, bytes, 1);
        run_pair("accumulate", "allocate", peer, bytes, 1);
    }
    run_pair("accumulate", "allocate", peer, 8, 64);
    run_pair("put", "create", peer, 8, 1);
    run_pair("put", "create", peer, 256 * KIB, 1);
    for (int i = 0; i < LENGTH(windows); i++) {
        run_pair("put", windows[i], peer, 8, 64);
        run_pair("fetch_op", windows[i], peer, 8, 1);
        run_pair("compare_swap", windows[i], peer, 8, 1);
    }
    run_pair("put", "allocate+busy", peer, 8, 1);
    run_pair("put", "create+busy", peer, 8, 1);
    run_pair("fetch_op", "allocate+busy", peer, 8, 1);
    run_pair("lock", "allocate", peer, 8, 1);
    run_pair("post_start", "allocate", peer, 8, 1);
}

/* On the first `ranks` ranks. Large blocks go only to few of them, to spare time and memory. */
static void run_team_suite(int ranks)
{
    for (int bytes = 8; bytes <= 2 * MIB; bytes *= 64) {
        int calls = bytes < MIB ? 50 : 5;
        trial_run(&(struct trial){"sendrecv", "plain", 0, ranks, 0, bytes, calls, 0});
        trial_run(&(struct trial){"bcast", "apart", 0, ranks, 0, bytes, calls, 0});
        trial_run(&(struct trial){"allreduce", "double+apart", 0, ranks, 0, bytes, calls, 0});
    }
    for (int bytes = 8; bytes <= 256 * KIB && bytes <= 16 * MIB / ranks; bytes *= 32) {
        int calls = bytes * ranks < MIB ? 20 : 5;
        trial_run(&(struct trial){"allgather", "apart", 0, ranks, 0, bytes, calls, 0});
        trial_run(&(struct trial){"alltoall", "apart", 0, ranks, 0, bytes, calls, 0});
    }
}

/* The first `origins` ranks all go for one word of the next rank. */
static void run_contention_suite(int origins)
{
    trial_run(&(struct trial){"fetch_op", "allocate", origins, origins, 0, 8, 1, 0});
    trial_run(&(struct trial){"compare_swap", "allocate", origins, origins, 0, 8, 1, 0});
    trial_run(&(struct trial){"lock", "allocate", origins, origins, 0, 8, 1, 0});
}

static void run_crowd_suites(void)
{
    if (job.ranks_per_node > 1 && job.size > job.ranks_per_node)
        run_team_suite(job.ranks_per_node);
    run_team_suite(job.size);
    int crowd = job.ranks_per_node, beyond_caches = 64 * MIB / crowd;
    if (crowd > 1 && beyond_caches > 2 * MIB)
        trial_run(&(struct trial){"sendrecv", "plain", 0, crowd, 0, beyond_caches, 3, 0});
    if (job.ranks_per_node > 2)
        run_contention_suite(job.ranks_per_node - 1);
    if (job.ranks_per_node > 1 && job.size > job.ranks_per_node + 1)
        run_contention_suite(job.ranks_per_node);
    if (job.size > job.ranks_per_node && job.size > 2)
        run_contention_suite(job.size - 1);
}

static int count_nodes(void)
{
    return (job.size + job.ranks_per_node - 1) / job.ranks_per_node;
}

static void run_file_suite(void)
{
    int nodes = count_nodes(), writers[] = {1, nodes, job.size};
    for (int i = 0; i < LENGTH(writers); i++) {
        if (i > 0 && writers[i] == writers[i - 1])
            continue;
        int count = 32 * nodes / writers[i] + 8;
        for (int stripes = 1; stripes <= 16; stripes *= 4)
            trial_run(
                &(struct trial){"write", "shared+sync", 0, writers[i], stripes, MIB, count, 1});
    }
    trial_run(&(struct trial){"write", "own", 0, 1, 1, MIB, 16, 1});
    if (nodes == 1)
        trial_run(&(struct trial){"write", "shared", 0, job.size, 16, MIB, 16, 1});
    trial_run(&(struct trial){"write", "own", 0, job.size, 1, 4 * KIB, 1, 1});
    trial_run(&(struct trial){"write", "shared+collective", 0, job.size, 4, 256 * KIB, 1, 16});
    trial_run(&(struct trial){"read", "own+sync+shift", 0, nodes, 1, MIB, 32, 1});
}

/* Records that fill no page or stripe, so that neighbours share both. Syncs alone come first, to
 * tell their cost from that of the locks. */
static void run_record_suite(void)
{
    enum { RECORD = 47008 };
    trial_run(&(struct trial){"write", "own+sync_each", 0, 1, 1, 4 * KIB, 32, 1});
    for (int stripes = 1; stripes <= 4; stripes *= 4) {
        trial_run(
            &(struct trial){"write", "shared+sync", 0, count_nodes(), stripes, RECORD, 1, 64});
        if (job.size > count_nodes())
            trial_run(&(struct trial){"write", "shared+sync", 0, job.size, stripes, RECORD, 1, 32});
    }
    trial_run(&(struct trial){"read", "shared+sync+shift", 0, job.size, 4, RECORD, 1, 32});
}

static void run_phases(const char *variant, int writers)
{
    static const char *const phases[] = {"create", "stat", "reopen", "remove"};
    struct trial trial = {.writers = writers, .count = 16 + 1024 / writers};
    snprintf(trial.variant, WORD, "%s+read_back+shift", variant);
    for (int i = 0; i < LENGTH(phases); i++) {
        snprintf(trial.test, WORD, "%s", phases[i]);
        trial_run(&trial);
    }
}

/* Few writers show how long one request takes, and many how fast the servers are. */
static void run_metadata_suite(void)
{
    if (job.size > count_nodes())
        run_phases("own", count_nodes());
    run_phases("own", job.size);
    run_phases("shared", job.size);
}

/* The last rank of each half of a node, whose cores are most likely far from rank 0's. */
static void run_far_core_suite(void)
{
    for (int half = 1; half <= 2; half++) {
        int peer = half * job.ranks_per_node / 2 - 1;
        for (int bytes = 8; peer > 1 && bytes <= 2 * MIB; bytes *= 512)
            run_pair("pingpong", "plain", peer, bytes, 1);
    }
}

/* The sweeps are far larger than any cache. A get from oneself is a plain copy, in it or beyond. */
static void run_core_suite(void)
{
    int crowd = job.ranks_per_node;
    trial_run(&(struct trial){"compute", "plain", 0, 1, 0, 0, 10000000, 0});
    trial_run(&(struct trial){"touch", "plain", 0, 1, 0, 32 * MIB, 1, 0});
    trial_run(&(struct trial){"sweep", "plain", 0, 1, 0, 512 * MIB, 1, 0});
    run_pair("get", "allocate", 0, 256 * KIB, 1);
    run_pair("get", "allocate", 0, 32 * MIB, 1);
    if (crowd > 1)
        trial_run(&(struct trial){"sweep", "plain", 0, crowd, 0, (32 + 512 / crowd) * MIB, 1, 0});
}

void suite_run(int files)
{
    run_core_suite();
    if (job.ranks_per_node > 1) {
        run_pair_suite(1);
        run_pair("pingpong", "plain", 1, 32 * MIB, 1); /* which no cache holds */
    }
    run_far_core_suite();
    if (job.size > job.ranks_per_node)
        run_pair_suite(job.size - 1);
    run_pair("ring", "plain", 1, 256 * KIB, 1);
    run_pair("barrier", "plain", 1, 0, 1);
    run_pair("fence", "allocate", job.size - 1, 8, 1);
    run_pair("window", "allocate", 1, 4 * KIB, 1);
    run_pair("window", "create", 1, 4 * KIB, 1);
    run_crowd_suites();
    if (!files)
        return;
    run_file_suite();
    run_record_suite();
    run_metadata_suite();
}
