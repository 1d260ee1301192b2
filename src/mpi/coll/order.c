#include "mpi/coll/order.h"

#include "mpi/coll/collective.h"
#include "mpi/core/sync.h"

struct coll_order {
    const struct seat *seat; /* its meeting is held, so that the tokens stay unique */
    GPtrArray *tokens;
};

/* Where members hear from different others, each speaks into a token of its own: its seat. */
static bool is_selective(const struct meeting *meeting)
{
    const struct agenda *agenda = &meeting->agenda;
    enum coll_pattern pattern = agenda->cost.pattern;
    return agenda->script || coll_has_own_blocks(pattern) || coll_is_scan(pattern) ||
           (agenda->inter.is_between_sides && (coll_has_root(pattern) || pattern == COLL_ALLTOALL));
}

static int rank_in(const struct seat *seat)
{
    return group_at(seat->meeting->group, seat->member);
}

/* In a scan the tokens form a Fenwick tree, so that a few of them stand for any prefix. */
void coll_order_speak(const struct seat *seat)
{
    struct meeting *meeting = seat->meeting;
    if (!sync_is_followed())
        return;
    if (!coll_is_scan(meeting->agenda.cost.pattern)) {
        sync_release(rank_in(seat), is_selective(meeting) ? (const void *)seat : meeting);
        return;
    }
    for (int member = seat->member; member < meeting->group->size; member |= member + 1)
        sync_release(rank_in(seat), meeting_seat(meeting, member));
}

void coll_order_listen(const struct seat *seat)
{
    if (sync_is_followed())
        sync_acquire(rank_in(seat), seat->meeting);
}

static void add_source(GPtrArray *tokens, const struct coll_request *collective, int member,
                       int block)
{
    if (member != MPI_PROC_NULL && blocks_size_at(&collective->receive, block) > 0)
        g_ptr_array_add(tokens, meeting_seat(collective->seat->meeting, member));
}

static void add_sources(GPtrArray *tokens, const struct coll_request *collective)
{
    for (int i = blocks_next(&collective->receive, 0); i < collective->sources.count;
         i = blocks_next(&collective->receive, i + 1))
        add_source(tokens, collective, collective->sources.first + i, i);
}

static void add_prefix(GPtrArray *tokens, const struct coll_request *collective)
{
    for (int end = collective->sources.count; end > 0; end &= end - 1)
        add_source(tokens, collective, end - 1, 0);
}

struct coll_order *coll_order_of(const struct coll_request *collective)
{
    if (!sync_is_followed())
        return NULL;
    struct meeting *meeting = collective->seat->meeting;
    GPtrArray *tokens = g_ptr_array_new();
    if (!is_selective(meeting) && collective->sources.count > 0)
        g_ptr_array_add(tokens, meeting);
    else if (collective->flow == FLOW_SCAN)
        add_prefix(tokens, collective);
    else
        add_sources(tokens, collective);
    for (int i = 0; i < collective->neighbours.source_count; i++)
        add_source(tokens, collective, collective->neighbours.sources[i], i);
    meeting->references++;
    return g_memdup2(&(struct coll_order){collective->seat, tokens}, sizeof(struct coll_order));
}

void coll_order_apply(struct coll_order *order)
{
    for (unsigned i = 0; order && i < order->tokens->len; i++)
        sync_acquire(rank_in(order->seat), order->tokens->pdata[i]);
    coll_order_free(order);
}

void coll_order_free(struct coll_order *order)
{
    if (!order)
        return;
    g_ptr_array_unref(order->tokens);
    meeting_release(order->seat->meeting);
    g_free(order);
}

void coll_order_forget(const struct meeting *meeting)
{
    if (!sync_is_followed())
        return;
    sync_forget(meeting);
    for (int member = 0; is_selective(meeting) && member < meeting->group->size; member++)
        sync_forget(meeting->seats[member]);
}
