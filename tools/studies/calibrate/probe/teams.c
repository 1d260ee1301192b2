/* What a team of ranks does together: chains of messages, and collectives. */
#include "probe.h"

enum { WARM_UP_CALLS = 10 };
enum { ROOTED = 1, CHAIN = 2, COUNTED = 4, TO_EACH = 8, FROM_EACH = 16 };

static unsigned shape;
static MPI_Comm team;
static int members, root, *counts, *offsets;

static int sendrecv(const struct trial *trial)
{
    MPI_Sendrecv(data.outgoing, trial->bytes, MPI_BYTE, (job.rank + 1) % members, 0, data.incoming,
                 trial->bytes, MPI_BYTE, (job.rank + members - 1) % members, 0, team,
                 MPI_STATUS_IGNORE);
    return 1;
}

static int exchange(const struct trial *trial)
{
    int neighbours[2] = {(job.rank + 1) % members, (job.rank + members - 1) % members};
    for (int side = 0; side < 2; side++)
        MPI_Isend(data.outgoing, trial->bytes, MPI_BYTE, neighbours[side], 0, team,
                  &data.requests[side]);
    for (int side = 1; side >= 0; side--)
        MPI_Recv(data.incoming, trial->bytes, MPI_BYTE, neighbours[side], 0, team,
                 MPI_STATUS_IGNORE);
    MPI_Waitall(2, data.requests, MPI_STATUSES_IGNORE);
    return 1;
}

static int bcast(const struct trial *trial)
{
    MPI_Bcast(job.rank == root ? data.outgoing : data.incoming, trial->bytes, MPI_BYTE, root, team);
    return 1;
}

static int reduce(const struct trial *trial)
{
    MPI_Reduce(data.outgoing, data.incoming, trial->bytes / data.element_size, data.element,
               MPI_SUM, root, team);
    return 1;
}

static int allreduce(const struct trial *trial)
{
    MPI_Allreduce(data.outgoing, data.incoming, trial->bytes / data.element_size, data.element,
                  MPI_SUM, team);
    return 1;
}

static int reduce_scatter(const struct trial *trial)
{
    (void)trial;
    MPI_Reduce_scatter(data.outgoing, data.incoming, counts, data.element, MPI_SUM, team);
    return 1;
}

static int reduce_scatter_block(const struct trial *trial)
{
    MPI_Reduce_scatter_block(data.outgoing, data.incoming,
                             trial->bytes / data.element_size / members, data.element, MPI_SUM,
                             team);
    return 1;
}

static int gather(const struct trial *trial)
{
    MPI_Gather(data.outgoing, trial->bytes, MPI_BYTE, data.incoming, trial->bytes, MPI_BYTE, root,
               team);
    return 1;
}

static int gatherv(const struct trial *trial)
{
    MPI_Gatherv(data.outgoing, trial->bytes, MPI_BYTE, data.incoming, counts, offsets, MPI_BYTE,
                root, team);
    return 1;
}

static int scatter(const struct trial *trial)
{
    MPI_Scatter(data.outgoing, trial->bytes, MPI_BYTE, data.incoming, trial->bytes, MPI_BYTE, root,
                team);
    return 1;
}

static int scatterv(const struct trial *trial)
{
    MPI_Scatterv(data.outgoing, counts, offsets, MPI_BYTE, data.incoming, trial->bytes, MPI_BYTE,
                 root, team);
    return 1;
}

static int allgather(const struct trial *trial)
{
    MPI_Allgather(data.outgoing, trial->bytes, MPI_BYTE, data.incoming, trial->bytes, MPI_BYTE,
                  team);
    return 1;
}

static int allgatherv(const struct trial *trial)
{
    MPI_Allgatherv(data.outgoing, trial->bytes, MPI_BYTE, data.incoming, counts, offsets, MPI_BYTE,
                   team);
    return 1;
}

static int alltoall(const struct trial *trial)
{
    MPI_Alltoall(data.outgoing, trial->bytes, MPI_BYTE, data.incoming, trial->bytes, MPI_BYTE,
                 team);
    return 1;
}

static int alltoallv(const struct trial *trial)
{
    (void)trial;
    MPI_Alltoallv(data.outgoing, counts, offsets, MPI_BYTE, data.incoming, counts, offsets,
                  MPI_BYTE, team);
    return 1;
}

/* A simulation needs few of the calls that are all alike. But roots differ, and calls with no
 * barrier between them overlap more and more, along a chain or behind a root that runs ahead. */
static int calls_to_time(const struct trial *trial)
{
    int enough = members <= 32 && trial->bytes < 64 * KIB ? 8 : 2;
    if (!trial_has(trial, "apart"))
        enough *= 4;
    if (shape & ROOTED && trial_has(trial, "rotate") && trial_has(trial, "apart"))
        enough = members;
    else if (shape & ROOTED && !trial_has(trial, "apart"))
        enough = trial->count;
    else if (shape & CHAIN)
        enough = 64 + 16 * job.ranks_per_node;
    return job.quick && enough < trial->count ? enough : trial->count;
}

/* The mean over the team of a call's time. */
static double time_calls(const struct trial *trial, int (*step)(const struct trial *trial))
{
    int calls = calls_to_time(trial), apart = trial_has(trial, "apart"),
        rotate = trial_has(trial, "rotate");
    double mine = 0, sum;
    root = rotate ? members - 1 : 0;
    for (int i = 0; i < (apart ? 1 : WARM_UP_CALLS) && i < calls; i++)
        step(trial);
    MPI_Barrier(team);
    if (!apart)
        MPI_Barrier(team);
    for (int i = 0; i < calls; i++) {
        root = rotate ? i % members : 0;
        double begin = MPI_Wtime();
        step(trial);
        mine += MPI_Wtime() - begin;
        if (apart)
            MPI_Barrier(team);
    }
    MPI_Barrier(team);
    MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, team);
    return sum / calls / members;
}

/* Each member has a block of `bytes`, or in a reduction its share of them. */
static void deal_blocks(const struct trial *trial)
{
    int elements = trial->bytes / data.element_size, shares = trial_is(trial, "reduce_scatter");
    counts = data_allocate(sizeof *counts * (size_t)members);
    offsets = data_allocate(sizeof *offsets * (size_t)members);
    for (int i = 0; i < members; i++) {
        counts[i] = shares ? elements / members + (i < elements % members) : trial->bytes;
        offsets[i] = i ? offsets[i - 1] + counts[i - 1] : 0;
    }
}

static int members_of(const struct trial *trial)
{
    return trial->writers ? trial->writers : job.size;
}

static double time_in_team(const struct trial *trial, const struct test *test)
{
    size_t bytes = (size_t)trial->bytes;
    shape = test->shape;
    members = members_of(trial);
    data_make(trial, shape & TO_EACH ? bytes * members : bytes,
              shape & FROM_EACH ? bytes * members : bytes, 0);
    int batches = job.quick ? 1 : BATCHES;
    double times[BATCHES] = {0};
    team = MPI_COMM_WORLD;
    if (members < job.size)
        MPI_Comm_split(MPI_COMM_WORLD, job.rank < members ? 0 : MPI_UNDEFINED, job.rank, &team);
    counts = offsets = NULL;
    if (shape & COUNTED)
        deal_blocks(trial);
    for (int batch = 0; job.rank < members && batch < batches; batch++)
        times[batch] = time_calls(trial, test->step);
    if (members < job.size && job.rank < members)
        MPI_Comm_free(&team);
    free(counts);
    free(offsets);
    MPI_Barrier(MPI_COMM_WORLD);
    return time_median(times, batches);
}

static int is_team_in_range(const struct trial *trial, const struct test *test)
{
    int has_offsets = test->shape & COUNTED && test->shape & (TO_EACH | FROM_EACH);
    return members_of(trial) > 1 && !(has_offsets && trial->bytes > INT_MAX / members_of(trial));
}

static const struct test team_tests[] = {
    {"sendrecv", sendrecv, NULL, CHAIN},
    {"exchange", exchange, NULL, CHAIN},
    {"bcast", bcast, NULL, ROOTED},
    {"reduce", reduce, NULL, ROOTED},
    {"allreduce", allreduce, NULL, 0},
    {"reduce_scatter", reduce_scatter, NULL, COUNTED},
    {"reduce_scatter_block", reduce_scatter_block, NULL, 0},
    {"gather", gather, NULL, ROOTED | FROM_EACH},
    {"gatherv", gatherv, NULL, ROOTED | FROM_EACH | COUNTED},
    {"scatter", scatter, NULL, ROOTED | TO_EACH},
    {"scatterv", scatterv, NULL, ROOTED | TO_EACH | COUNTED},
    {"allgather", allgather, NULL, FROM_EACH},
    {"allgatherv", allgatherv, NULL, FROM_EACH | COUNTED},
    {"alltoall", alltoall, NULL, TO_EACH | FROM_EACH},
    {"alltoallv", alltoallv, NULL, TO_EACH | FROM_EACH | COUNTED},
    {.name = NULL}};

const struct family team_family = {team_tests, is_team_in_range, time_in_team};
