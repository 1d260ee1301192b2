/* The data of collectives: each result is worked out once, and copied to those who get it. */
#include "mpi/coll/gathered.h"

static void copy_block(struct coll_request *receiver, int block, const struct coll_request *source,
                       int source_block)
{
    struct buffer to = blocks_at(&receiver->receive, block);
    struct buffer from = blocks_at(&source->send, source_block);
    int64_t bytes = MIN(from.type ? buffer_size(&from) : 0, buffer_size(&to));
    bool in_place = to.base == from.base && to.owner == from.owner && to.type == from.type;
    if (bytes > 0 && !in_place)
        buffer_copy(&to, &from, bytes);
}

static void visit_block(const struct meeting *meeting, struct coll_request *receiver, int block,
                        block_visitor *visit)
{
    bool neighbours = receiver->flow == FLOW_NEIGHBOURS;
    int member = neighbours ? receiver->neighbours.sources[block] : receiver->sources.first + block;
    const struct coll_request *source =
        member == MPI_PROC_NULL ? NULL : coll_request_of(meeting, member);
    if (!source)
        return;
    int source_block = neighbours ? comm_matching_edge(receiver->comm, block) : receiver->slot;
    if (source_block >= 0)
        visit(receiver, block, source, source_block);
}

void coll_each_block(const struct meeting *meeting, struct coll_request *receiver, bool even_empty,
                     block_visitor *visit)
{
    int count = receiver->flow == FLOW_NEIGHBOURS ? receiver->neighbours.source_count
                                                  : receiver->sources.count;
    for (int block = 0; block < count; block++) {
        block = even_empty ? block : blocks_next(&receiver->receive, block);
        if (block >= count)
            return;
        visit_block(meeting, receiver, block, visit);
    }
}

struct reduction {
    const struct meeting *meeting;
    struct coll_request *receiver;
    int64_t bytes;
};

/* The member's data, packed into new memory. If its size is wrong, zeros stand in. */
static void *operand(const struct reduction *reduction, int member)
{
    const struct coll_request *source = coll_request_of(reduction->meeting, member);
    int64_t given = source ? blocks_size_at(&source->send, 0) : 0;
    if (given == reduction->bytes)
        return buffer_snapshot(&source->send.first);
    return g_malloc0((size_t)reduction->bytes);
}

/* Frees `left`, and returns `right` with the result in it. */
static void *combine(const struct reduction *reduction, void *left, void *right)
{
    const struct coll_request *receiver = reduction->receiver;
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

static void deliver_reduction(struct meeting *meeting, struct coll_request *receiver)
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
    if (result->size == reduction.bytes)
        buffer_unpack(&receiver->receive.first, (struct range){0, wanted},
                      result->bytes + receiver->result_offset);
}

static void give_prefix(const struct result *prefix, struct coll_request *receiver)
{
    if (blocks_size_at(&receiver->receive, 0) == prefix->size)
        buffer_unpack(&receiver->receive.first, (struct range){0, prefix->size}, prefix->bytes);
}

/* Members get their results in rank order, from one running prefix. All before the receiver have
 * joined, as its messages depend on theirs. */
static void deliver_scan(struct meeting *meeting, struct coll_request *receiver)
{
    struct result *prefix = &meeting->results[0];
    while (meeting->scanned <= receiver->comm->member) {
        int member = meeting->scanned++;
        struct coll_request *next = coll_request_of(meeting, member);
        if (member == 0)
            prefix->size = blocks_size_at(&next->send, 0);
        if (prefix->size == 0)
            continue;
        struct reduction reduction = {meeting, next, prefix->size};
        void *own = operand(&reduction, member);
        bool inclusive = next->sources.count > member;
        if (!inclusive && member > 0)
            give_prefix(prefix, next);
        if (blocks_size_at(&next->send, 0) != prefix->size)
            g_clear_pointer(&prefix->bytes, g_free);
        prefix->bytes = prefix->bytes ? combine(&reduction, prefix->bytes, own) : own;
        if (inclusive)
            give_prefix(prefix, next);
    }
}

void coll_deliver(struct meeting *meeting, struct coll_request *collective)
{
    if (collective->delivered)
        return;
    collective->delivered = true;
    if (gathered_deliver(meeting, collective))
        return;
    coll_check_sizes(meeting, collective);
    if (!mpi.payload)
        return;
    if (collective->flow == FLOW_SCAN)
        deliver_scan(meeting, collective);
    else if (collective->receive.form == BLOCKS_NONE)
        return;
    else if (collective->flow == FLOW_REDUCE)
        deliver_reduction(meeting, collective);
    else if (blocks_total_size(&collective->receive) > 0)
        coll_each_block(meeting, collective, false, copy_block);
}
