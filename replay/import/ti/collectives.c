/* The lines of collectives. */
#include "replay/import/ti/ti.h"

#include <mpi.h>

static int64_t request_for(struct ti *ti, int call)
{
    return call_has((enum call_id)call, CALL_KIND_REQUEST)
               ? ti_add_request(ti, 0, 0, TI_NOT_A_MESSAGE)
               : 0;
}

/* Adds the call with those of the fields that it has. */
#define ADD_CALL(ti, call, ...) \
    do { \
        const struct import_field offered[] = {NUMBER(request, request_for(ti, call)), \
                                               __VA_ARGS__}; \
        import_add_some((ti)->import, call, offered, G_N_ELEMENTS(offered)); \
    } while (0)

static void add_barrier(struct ti *ti, int call)
{
    ADD_CALL(ti, call, PREDEFINED(comm, MPI_COMM_WORLD));
}

/* The largest block of the rank's next collective with blocks of one size. It stands in where a
 * derived type has lost its size, since another rank or the other side may have a predefined one.
 */
static int64_t *next_largest_block(struct ti *ti)
{
    if (ti->rank->even_collectives == ti->largest_blocks->len)
        g_array_set_size(ti->largest_blocks, ti->largest_blocks->len + 1);
    return &g_array_index(ti->largest_blocks, int64_t, ti->rank->even_collectives++);
}

static void add_broadcast(struct ti *ti, int call)
{
    int64_t largest = *next_largest_block(ti), bytes = ti_bytes(ti, 0, 2);
    ADD_CALL(ti, call, NUMBER(count, ti_is_derived(ti, 2) ? largest : bytes),
             NUMBER(root, ti_optional(ti, 1)));
}

static void add_flops(struct ti *ti, int64_t flops)
{
    if (flops > 0)
        IMPORT(ti->import, TRACE_COMPUTE, NUMBER(flops, flops));
}

/* The algorithm depends on the number of elements, so they keep their size. */
static void add_reduction(struct ti *ti, int call)
{
    int type_field = call_has((enum call_id)call, CALL_KIND_ROOT) ? 3 : 2,
        size = ti_type_size(ti, type_field);
    int unit = size >= 8 ? 8 : size >= 4 ? 4 : 1;
    ADD_CALL(ti, call, NUMBER(count, ti_bytes(ti, 0, type_field) / unit),
             PREDEFINED(datatype, unit == 8   ? MPI_INT64_T
                                  : unit == 4 ? MPI_INT32_T
                                              : MPI_BYTE),
             NUMBER(root, ti_optional(ti, 2)));
    add_flops(ti, ti_number(ti, 1));
}

struct even_line {
    int64_t sent, received, root;
    int types; /* the field of the first */
};

/* A side that means nothing to the rank, or is MPI_IN_PLACE, gets the size of the other. */
static struct even_line read_even_line(struct ti *ti, int call)
{
    int rooted = call_has((enum call_id)call, CALL_KIND_ROOT);
    /* SMPI leaves out a receive count of 0. */
    int counts = ti->field_count == 3 + rooted ? 1 : 2, types = counts + rooted;
    struct even_line line = {ti_bytes(ti, 0, types), counts == 2 ? ti_bytes(ti, 1, types + 1) : 0,
                             rooted ? ti_optional(ti, counts) : ti->index, types};
    bool leaf = line.root != ti->index, scatters = call == CALL_Scatter || call == CALL_Iscatter;
    if (scatters ? leaf : !leaf && line.sent == 0)
        line.sent = line.received;
    else if (scatters ? line.received == 0 : leaf || (!rooted && counts == 1))
        line.received = line.sent;
    return line;
}

static void add_blocks(struct ti *ti, int call)
{
    int64_t largest = *next_largest_block(ti);
    struct even_line line = read_even_line(ti, call);
    bool derived = ti_is_derived(ti, line.types) || ti_is_derived(ti, line.types + 1);
    ADD_CALL(ti, call, NUMBER(sendcount, derived ? largest : line.sent),
             NUMBER(recvcount, derived ? largest : line.received), NUMBER(root, line.root));
}

void ti_survey_collective(struct ti *ti, const struct ti_action *action)
{
    if (!action || (action->add != add_broadcast && action->add != add_blocks))
        return;
    struct even_line line = action->add == add_blocks
                                ? read_even_line(ti, action->call)
                                : (struct even_line){.sent = ti_bytes(ti, 0, 2)};
    int64_t *largest = next_largest_block(ti);
    *largest = MAX(*largest, MAX(line.sent, line.received));
}

/* One size for each rank, and then one displacement for each. With `room`, a block of a derived
 * type takes whatever comes. */
static int64_t *read_sizes(struct ti *ti, int first_field, int type_field, bool room)
{
    int ranks = (int)ti->ranks->len;
    int64_t *values = g_new0(int64_t, 2 * (size_t)ranks), *displacements = values + ranks;
    for (int i = 0; i < ranks && !*ti->error; i++) {
        values[i] = room ? ti_room(ti, first_field + i, type_field)
                         : ti_bytes(ti, first_field + i, type_field);
        if (i > 0)
            displacements[i] = MIN(displacements[i - 1] + values[i - 1], INT64_MAX / 4);
    }
    return values;
}

static void add_gatherv(struct ti *ti, int call)
{
    int ranks = (int)ti->ranks->len, rooted = call_has((enum call_id)call, CALL_KIND_ROOT),
        types = 1 + ranks + rooted;
    /* Displacements may follow an allgatherv's counts directly. */
    if (!rooted && ranks > 2 && ti->field_count == 1 + 2 * ranks)
        types = ti->field_count;
    g_autofree int64_t *sizes = read_sizes(ti, 1, types + 1, rooted);
    int64_t root = rooted ? ti_optional(ti, 1 + ranks) : ti->index, sent = ti_bytes(ti, 0, types);
    int length = root == ti->index ? ranks : 0;
    if (!rooted && (sent == 0 || ti_is_derived(ti, types) || ti_is_derived(ti, types + 1)))
        sent = sizes[ti->index];
    ADD_CALL(ti, call, NUMBER(sendcount, sent), LIST(recvcounts, sizes, length),
             LIST(displs, sizes + ranks, length), NUMBER(root, root));
}

static void add_scatterv(struct ti *ti, int call)
{
    int ranks = (int)ti->ranks->len;
    g_autofree int64_t *sizes = read_sizes(ti, 0, ranks + 2, false);
    int64_t root = ti_optional(ti, ranks + 1), room = ti_room(ti, ranks, ranks + 3);
    int length = root == ti->index ? ranks : 0;
    ADD_CALL(ti, call, LIST(sendcounts, sizes, length), LIST(displs, sizes + ranks, length),
             NUMBER(recvcount, length && room == 0 ? sizes[ti->index] : room), NUMBER(root, root));
}

static void add_alltoallv(struct ti *ti, int call)
{
    int ranks = (int)ti->ranks->len, types = 2 + 2 * ranks;
    g_autofree int64_t *sent = read_sizes(ti, 1, types, false);
    g_autofree int64_t *received = read_sizes(ti, 2 + ranks, types + 1, true);
    ADD_CALL(ti, call, LIST(sendcounts, sent, ranks), LIST(sdispls, sent + ranks, ranks),
             LIST(recvcounts, received, ranks), LIST(rdispls, received + ranks, ranks));
}

static void add_reduce_scatter(struct ti *ti, int call)
{
    int ranks = (int)ti->ranks->len;
    if (ti->field_count == 3 && ranks > 2) {
        import_omit(ti->import, "SMPI writes no size for MPI_Reduce_scatter_block");
        ADD_CALL(ti,
                 call == CALL_Reduce_scatter ? CALL_Reduce_scatter_block
                                             : CALL_Ireduce_scatter_block,
                 NUMBER(recvcount, ti_bytes(ti, 0, 2)));
        return;
    }
    g_autofree int64_t *sizes = read_sizes(ti, 0, ranks + 1, false);
    ADD_CALL(ti, call, LIST(recvcounts, sizes, ranks));
    add_flops(ti, ti_number(ti, ranks));
}

/* clang-format off */
#define BOTH(name, add, Blocking, Nonblocking) \
    {name, add, CALL_##Blocking}, {"i" name, add, CALL_##Nonblocking}
const struct ti_action ti_collective_actions[] = {
    BOTH("barrier", add_barrier, Barrier, Ibarrier),
    BOTH("bcast", add_broadcast, Bcast, Ibcast),
    BOTH("reduce", add_reduction, Reduce, Ireduce),
    BOTH("allreduce", add_reduction, Allreduce, Iallreduce),
    BOTH("scan", add_reduction, Scan, Iscan),
    BOTH("exscan", add_reduction, Exscan, Iexscan),
    BOTH("alltoall", add_blocks, Alltoall, Ialltoall),
    BOTH("allgather", add_blocks, Allgather, Iallgather),
    BOTH("gather", add_blocks, Gather, Igather),
    BOTH("scatter", add_blocks, Scatter, Iscatter),
    BOTH("gatherv", add_gatherv, Gatherv, Igatherv),
    BOTH("allgatherv", add_gatherv, Allgatherv, Iallgatherv),
    BOTH("scatterv", add_scatterv, Scatterv, Iscatterv),
    BOTH("alltoallv", add_alltoallv, Alltoallv, Ialltoallv),
    BOTH("reducescatter", add_reduce_scatter, Reduce_scatter, Ireduce_scatter),
    {0}};
/* clang-format on */
