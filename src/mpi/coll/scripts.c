/* The messages of collectives that have a size for each peer. MPICH sends none for an empty block.
 */
#include "mpi/coll/collective.h"

static void send_block(const struct seat *seat, struct coll_round *round, int to, int block)
{
    const struct coll_request *collective = seat->contribution;
    int64_t bytes = blocks_size_at(&collective->send, block);
    if (bytes > 0 && to != seat->member && to != MPI_PROC_NULL)
        round->send(round, to, bytes, collective->flow == FLOW_REDUCE);
}

static void expect_block(const struct seat *seat, struct coll_round *round, int from, int block)
{
    const struct coll_request *collective = seat->contribution;
    if (blocks_size_at(&collective->receive, block) > 0 && from != seat->member &&
        from != MPI_PROC_NULL)
        round->receives++;
}

bool coll_script_direct(const struct seat *seat, struct coll_round *round)
{
    const struct coll_request *collective = seat->contribution;
    if (round->number > 0)
        return false;
    for (int i = 0; i < collective->targets.count; i++)
        send_block(seat, round, collective->targets.first + i, i);
    for (int i = 0; i < collective->sources.count; i++)
        expect_block(seat, round, collective->sources.first + i, i);
    return true;
}

bool coll_script_scattered(const struct seat *seat, struct coll_round *round)
{
    int size = seat->meeting->group->size, first = round->number * SCATTERED_BATCH;
    for (int span = first; span < MIN(first + SCATTERED_BATCH, size); span++) {
        int to = (seat->member - span + size) % size, from = (seat->member + span) % size;
        send_block(seat, round, to, to);
        expect_block(seat, round, from, from);
    }
    return first < size;
}

bool coll_script_neighbours(const struct seat *seat, struct coll_round *round)
{
    const struct neighbours *neighbours = &((struct coll_request *)seat->contribution)->neighbours;
    if (round->number > 0)
        return false;
    for (int i = 0; i < neighbours->destination_count; i++)
        send_block(seat, round, neighbours->destinations[i], i);
    for (int i = 0; i < neighbours->source_count; i++)
        expect_block(seat, round, neighbours->sources[i], i);
    return true;
}
