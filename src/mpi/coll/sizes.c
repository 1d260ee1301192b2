/* Whether what a collective's members give fits what they expect. It looks at no data, so a replay
 * refuses what a live run does. Its work follows the length of the arguments, not ranks x ranks. */
#include "mpi/coll/collective.h"

#include <inttypes.h>

static struct givers *givers_beside(struct meeting *meeting, int member)
{
    return &meeting->givers[member >= meeting->comm->shared->first_side_size];
}

static void note_listed(struct meeting *meeting, const struct coll_request *giver)
{
    if (!meeting->given)
        meeting->given = g_new0(int64_t, (size_t)meeting->group->size);
    for (int peer = blocks_next(&giver->send, 0); peer < giver->targets.count;
         peer = blocks_next(&giver->send, peer + 1))
        meeting->given[giver->targets.first + peer] += blocks_size_at(&giver->send, peer);
}

void coll_note_size(struct meeting *meeting, void *contribution)
{
    const struct coll_request *collective = contribution;
    if (meeting->agenda.cost.pattern == COLL_ALLTOALLV && collective->flow == FLOW_COPY)
        note_listed(meeting, collective);
    if (collective->send.form != BLOCKS_ONE && collective->send.form != BLOCKS_EVEN)
        return;
    struct givers *givers = givers_beside(meeting, collective->comm->member);
    struct gift gift = {collective->comm->rank, blocks_size_at(&collective->send, 0)};
    if (!givers->any || gift.bytes < givers->least.bytes)
        givers->least = gift;
    if (!givers->any || gift.bytes > givers->most.bytes)
        givers->most = gift;
    givers->any = true;
    givers->total += gift.bytes;
}

static void refuse(struct coll_request *receiver, struct gift gift, int64_t expected)
{
    if (receiver->error == MPI_SUCCESS)
        receiver->error = mpi_error(gift.bytes > expected ? MPI_ERR_TRUNCATE : MPI_ERR_OTHER,
                                    "expects %" PRId64 " bytes from rank %d, which gives %" PRId64,
                                    expected, gift.rank, gift.bytes);
}

static void require_room(struct coll_request *receiver, int block,
                         const struct coll_request *source, int source_block)
{
    struct gift gift = {source->comm->rank, blocks_size_at(&source->send, source_block)};
    if (gift.bytes > blocks_size_at(&receiver->receive, block))
        refuse(receiver, gift, blocks_size_at(&receiver->receive, block));
}

static void count_gift(struct coll_request *receiver, int block, const struct coll_request *source,
                       int source_block)
{
    receiver->fitting +=
        MIN(blocks_size_at(&source->send, source_block), blocks_size_at(&receiver->receive, block));
}

/* The blocks that it lists as empty are gone through only if some of what is given finds no room.
 */
static void check_listed(const struct meeting *meeting, const struct givers *givers,
                         struct coll_request *receiver)
{
    coll_each_block(meeting, receiver, false, count_gift);
    int64_t given = meeting->given ? meeting->given[receiver->comm->member] : givers->total;
    if (receiver->fitting != given)
        coll_each_block(meeting, receiver, true, require_room);
}

static void require_equal(struct coll_request *receiver, struct gift gift, int64_t expected)
{
    if (gift.bytes != expected)
        refuse(receiver, gift, expected);
}

/* A member's result comes from all before it, so each is held to the first. */
static void check_scan(const struct meeting *meeting, struct coll_request *receiver)
{
    const struct coll_request *first = coll_request_of(meeting, 0);
    if (first)
        require_equal(receiver, (struct gift){0, blocks_size_at(&first->send, 0)},
                      blocks_size_at(&receiver->send, 0));
}

static void check_all_equal(const struct givers *givers, struct coll_request *receiver)
{
    int64_t expected =
        MAX(blocks_size_at(&receiver->send, 0), blocks_size_at(&receiver->receive, 0));
    if (!givers->any)
        return;
    require_equal(receiver, givers->most, expected);
    require_equal(receiver, givers->least, expected);
}

/* As in MPICH, only reductions and broadcasts are errors when they give too little. */
void coll_check_sizes(struct meeting *meeting, struct coll_request *receiver)
{
    const struct givers *givers = givers_beside(meeting, receiver->sources.first);
    bool broadcast = meeting->agenda.cost.pattern == COLL_BCAST && !comm_is_inter(receiver->comm);
    if (receiver->flow == FLOW_SCAN)
        check_scan(meeting, receiver);
    else if (receiver->receive.form == BLOCKS_NONE)
        return;
    else if (receiver->flow == FLOW_REDUCE || broadcast)
        check_all_equal(givers, receiver);
    else if (receiver->flow == FLOW_NEIGHBOURS || receiver->receive.form == BLOCKS_ONE)
        coll_each_block(meeting, receiver, true, require_room);
    else if (receiver->receive.form == BLOCKS_LISTED)
        check_listed(meeting, givers, receiver);
    else if (givers->most.bytes > blocks_size_at(&receiver->receive, 0))
        refuse(receiver, givers->most, blocks_size_at(&receiver->receive, 0));
}
