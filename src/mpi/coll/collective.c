#include "mpi/coll/collective.h"

#include "mpi/coll/gathered.h"
#include "mpi/coll/persistent.h"

static struct pool collectives = POOL_OF(struct coll_request);

static int describe(const void *request, GString *text)
{
    const struct coll_request *collective = request;
    return meeting_describe(collective->seat->meeting, text);
}

static int finish(struct request *request)
{
    struct coll_request *collective = (struct coll_request *)request;
    coll_order_apply(g_steal_pointer(&collective->order));
    return collective->error;
}

static void destroy(struct request *request)
{
    struct coll_request *collective = (struct coll_request *)request;
    coll_order_free(collective->order);
    blocks_clear(&collective->send);
    blocks_clear(&collective->receive);
    uneven_release(collective->uneven);
    comm_release(collective->comm);
    pool_give(&collectives, collective);
}

static const struct request_type collective_type = {
    .class = CALL_CLASS_COLL, .describe = describe, .finish = finish, .destroy = destroy};

struct coll_request *coll_request_new(struct comm *comm)
{
    struct coll_request *collective = pool_take(&collectives);
    *collective = (struct coll_request){.comm = comm_hold(comm), .slot = comm->rank};
    request_init(&collective->request, &collective_type, comm->handle);
    return collective;
}

struct members coll_peers(const struct comm *comm)
{
    int first_side = comm->shared->first_side_size;
    return (struct members){comm->member < first_side ? first_side : 0, comm->remote->size};
}

/* Stands in for a member that is done, with a copy of its data. */
static struct coll_request *leave_copy(struct coll_request *collective)
{
    struct coll_request *copy = pool_take(&collectives);
    *copy = *collective;
    comm_hold(copy->comm);
    copy->seat = NULL;
    copy->request.complete = true;
    copy->receive = collective->send = (struct blocks){0};
    blocks_snapshot(&copy->send);
    return copy;
}

static void deliver_to_all(struct meeting *meeting)
{
    for (int member = 0; member < meeting->group->size; member++)
        coll_deliver(meeting, meeting->seats[member]->contribution);
    g_clear_pointer(&meeting->gathered[0], gathered_free);
    g_clear_pointer(&meeting->gathered[1], gathered_free);
    for (int member = 0; member < meeting->group->size; member++) {
        struct coll_request *collective = meeting->seats[member]->contribution;
        if (collective->request.complete)
            destroy(&collective->request);
    }
}

static void end(void *arg)
{
    struct coll_request *collective = arg;
    struct meeting *meeting = collective->seat->meeting;
    if (!meeting_is_full(meeting)) {
        coll_deliver(meeting, collective);
        collective->seat->contribution = leave_copy(collective);
    }
    collective->request.peers_ready = meeting->last_join;
    collective->order = coll_order_of(collective);
    collective->seat = NULL;
    callback_run(collective->ended);
    request_complete(&collective->request);
}

static int64_t own_block(const void *contribution, int member, bool sent)
{
    const struct coll_request *collective = contribution;
    return sent ? blocks_size_at(&collective->send, member - collective->targets.first)
                : blocks_size_at(&collective->receive, member - collective->sources.first);
}

static int distance_to_own_block(const void *contribution, int member, int direction, bool sent)
{
    const struct coll_request *collective = contribution;
    return blocks_distance(sent ? &collective->send : &collective->receive, member, direction);
}

void coll_request_join(struct coll_request *collective, struct agenda *agenda)
{
    agenda->own_block = own_block;
    agenda->distance_to_own_block = distance_to_own_block;
    agenda->inter.is_between_sides = comm_is_inter(collective->comm);
    agenda->one_joined = coll_note_size;
    agenda->all_joined = deliver_to_all;
    agenda->speaks = collective->targets.count > 0 || collective->neighbours.destination_count > 0;
    agenda->blocks = g_steal_pointer(&collective->uneven);
    collective->seat =
        meeting_join(collective->comm, agenda, collective, CALLBACK(end, collective));
    uneven_release(agenda->blocks);
}

int coll_request_run(struct coll_request *collective, int error, struct agenda *agenda,
                     MPI_Request *request)
{
    if (error != MPI_SUCCESS) {
        destroy(&collective->request);
        return error;
    }
    if (persistent_caught(collective, agenda, request))
        return MPI_SUCCESS;
    coll_request_join(collective, agenda);
    collective->seat->attended = !request;
    return request_publish_or_wait(&collective->request, request, MPI_STATUS_IGNORE);
}
