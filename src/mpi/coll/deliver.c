/* The data of collectives: each result is worked out once, and copied to those who get it. */
#include "mpi/coll/collective.h"

#include <inttypes.h>

/* NULL if it has not joined. */
static struct collective *member_of(const struct meeting *meeting, int member)
{
    return meeting->seats[member] ? meeting->seats[member]->contribution : NULL;
}

static void refuse_size(struct collective *receiver, int source, int64_t sent, int64_t expected)
{
    if (receiver->error == MPI_SUCCESS)
        receiver->error = mpi_error(sent > expected ? MPI_ERR_TRUNCATE : MPI_ERR_OTHER,
                                    "expects %" PRId64 " bytes from rank %d, which gives %" PRId64,
                                    expected, source, sent);
}

static void copy_block(struct collective *receiver, int block, const struct collective *source,
                       int source_block)
{
    if (!source)
        return;
    struct buffer to = blocks_at(&receiver->receive, block);
    struct buffer from = blocks_at(&source->send, source_block);
    int64_t sent = from.type ? buffer_size(&from) : 0, room = buffer_size(&to);
    if (sent > room)
        refuse_size(receiver, source->comm->rank, sent, room);
    bool in_place = to.base == from.base && to.owner == from.owner && to.type == from.type;
    if (MIN(sent, room) > 0 && !in_place)
        buffer_copy(&to, &from, MIN(sent, room));
}

static void deliver_copies(const struct meeting *meeting, struct collective *receiver)
{
    const struct collective *source = NULL;
    for (int i = 0; i < receiver->sources.count; i++) {
        source = member_of(meeting, receiver->sources.first + i);
        copy_block(receiver, i, source, receiver->slot);
    }
    /* As in MPICH, only a broadcast is an error when it gives too little. */
    if (source && meeting->agenda.cost.pattern == COLL_BCAST && !comm_is_inter(receiver->comm)) {
        int64_t sent = blocks_total_size(&source->send);
        int64_t room = blocks_total_size(&receiver->receive);
        if (sent < room)
            refuse_size(receiver, source->comm->rank, sent, room);
    }
}

/* Which of the source's blocks is the receiver's `block`: edges between two ranks pair up in order.
 */
static int matching_edge(const struct collective *receiver, int block,
                         const struct collective *source)
{
    const struct neighbours *mine = &receiver->neighbours, *theirs = &source->neighbours;
    if (mine->cartesian)
        return block ^ 1;
    int earlier = 0;
    for (int i = 0; i < block; i++)
        earlier += mine->sources[i] == mine->sources[block];
    for (int i = 0; i < theirs->destination_count; i++)
        if (theirs->destinations[i] == receiver->comm->rank && earlier-- == 0)
            return i;
    return -1;
}

static void deliver_from_neighbours(const struct meeting *meeting, struct collective *receiver)
{
    for (int i = 0; i < receiver->neighbours.source_count; i++) {
        int rank = receiver->neighbours.sources[i];
        const struct collective *source = rank == MPI_PROC_NULL ? NULL : member_of(meeting, rank);
        int edge = source ? matching_edge(receiver, i, source) : -1;
        if (edge >= 0)
            copy_block(receiver, i, source, edge);
    }
}

struct reduction {
    const struct meeting *meeting;
    struct collective *receiver;
    int64_t bytes;
};

/* The member's data, packed into new memory. */
static void *operand(const struct reduction *reduction, int member)
{
    const struct collective *source = member_of(reduction->meeting, member);
    int64_t given = source ? blocks_size_at(&source->send, 0) : 0;
    if (given == reduction->bytes)
        return buffer_snapshot(&source->send.first);
    refuse_size(reduction->receiver, source ? source->comm->rank : member, given, reduction->bytes);
    return g_malloc0((size_t)reduction->bytes);
}

/* Frees `left`, and returns `right` with the result in it. */
static void *combine(const struct reduction *reduction, void *left, void *right)
{
    const struct collective *receiver = reduction->receiver;
    const struct datatype *type = receiver->receive.first.type;
    op_combine(&receiver->op, type, reduction->bytes / type->size, left, right);
    g_free(left);
    return right;
}

/* A fixed binomial tree in rank order, so floating-point sums do not depend on timing. */
static void *reduce_members(const struct reduction *reduction, int first, int count)
{
    if (count == 1)
        return operand(reduction, first);
    int half = 1 << (g_bit_storage((gulong)count - 1) - 1);
    void *left = reduce_members(reduction, first, half);
    return combine(reduction, left, reduce_members(reduction, first + half, count - half));
}

static void deliver_reduction(struct meeting *meeting, struct collective *receiver)
{
    int64_t wanted = buffer_size(&receiver->receive.first);
    if (wanted == 0)
        return;
    /* The two sides of an intercommunicator each get the other's result. */
    struct result *result = &meeting->results[receiver->sources.first > 0];
    struct reduction reduction = {meeting, receiver,
                                  MAX(blocks_size_at(&receiver->send, 0), wanted)};
    if (!result->bytes)
        *result = (struct result){
            reduce_members(&reduction, receiver->sources.first, receiver->sources.count),
            reduction.bytes};
    if (result->size != reduction.bytes)
        refuse_size(receiver, 0, result->size, reduction.bytes);
    else
        buffer_unpack(&receiver->receive.first, (struct range){0, wanted},
                      result->bytes + receiver->result_offset);
}

static void give_prefix(const struct result *prefix, struct collective *receiver)
{
    if (blocks_size_at(&receiver->receive, 0) == prefix->size)
        buffer_unpack(&receiver->receive.first, (struct range){0, prefix->size}, prefix->bytes);
}

/* Members get their results in rank order, from one running prefix. All before the receiver have
 * joined, as its messages depend on theirs. */
static void deliver_scan(struct meeting *meeting, struct collective *receiver)
{
    struct result *prefix = &meeting->results[0];
    while (meeting->scanned <= receiver->comm->member) {
        int member = meeting->scanned++;
        struct collective *next = member_of(meeting, member);
        if (member == 0)
            prefix->size = blocks_size_at(&next->send, 0);
        if (prefix->size == 0)
            continue;
        struct reduction reduction = {meeting, next, prefix->size};
        void *own = operand(&reduction, member);
        bool inclusive = next->sources.count > member;
        if (!inclusive && member > 0)
            give_prefix(prefix, next);
        if (next->error != MPI_SUCCESS) {
            g_free(prefix->bytes);
            prefix->bytes = NULL;
        }
        prefix->bytes = prefix->bytes ? combine(&reduction, prefix->bytes, own) : own;
        if (inclusive)
            give_prefix(prefix, next);
    }
}

void collective_deliver(struct meeting *meeting, struct collective *collective)
{
    if (collective->delivered || !mpi.payload)
        return;
    collective->delivered = true;
    if (collective->flow == FLOW_SCAN)
        deliver_scan(meeting, collective);
    else if (collective->receive.form == BLOCKS_NONE)
        return;
    else if (collective->flow == FLOW_COPY)
        deliver_copies(meeting, collective);
    else if (collective->flow == FLOW_NEIGHBOURS)
        deliver_from_neighbours(meeting, collective);
    else
        deliver_reduction(meeting, collective);
}
