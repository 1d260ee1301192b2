#include "mpi/coll/persistent.h"

struct persistent {
    struct request request;
    struct persistent_plan plan;
    struct comm *comm; /* its own, since ranks may start their requests in any order */
    struct coll_request *running;
    struct coll_order *order;
    int error;
};

static struct persistent_plan *catching;
static MPI_Request catcher;

MPI_Request *persistent_catch(struct persistent_plan *plan)
{
    catching = plan;
    return &catcher;
}

bool persistent_caught(struct coll_request *collective, const struct agenda *agenda,
                       const MPI_Request *request)
{
    if (request != &catcher)
        return false;
    catching->model = collective;
    catching->agenda = *agenda;
    catching->agenda.name = catching->name;
    return true;
}

static int describe(const void *request, GString *text)
{
    const struct coll_request *running = ((const struct persistent *)request)->running;
    return running->request.type->describe(running, text);
}

static void end(void *arg)
{
    struct persistent *persistent = arg;
    persistent->order = g_steal_pointer(&persistent->running->order);
    persistent->error = persistent->running->error;
    persistent->request.peers_ready = persistent->running->request.peers_ready;
    request_complete(&persistent->request);
}

static int start(struct request *request)
{
    struct persistent *persistent = (struct persistent *)request;
    const struct coll_request *model = persistent->plan.model;
    struct agenda agenda = persistent->plan.agenda;
    struct coll_request *running = persistent->running = coll_request_new(persistent->comm);
    *running = *model;
    running->comm = persistent->comm;
    running->request.released = true;
    running->ended = CALLBACK(end, persistent);
    running->uneven = uneven_hold(model->uneven);
    running->receive = blocks_share(&model->receive);
    /* The model's copy of data that is exchanged in place is from when it was made. */
    bool exchanges_in_place = agenda.traits.in_place && (agenda.cost.pattern == COLL_ALLTOALL ||
                                                         agenda.cost.pattern == COLL_ALLTOALLV);
    running->send = blocks_share(exchanges_in_place ? &model->receive : &model->send);
    if (exchanges_in_place)
        blocks_snapshot(&running->send);
    coll_request_join(running, &agenda);
    return MPI_SUCCESS;
}

static int finish(struct request *request)
{
    struct persistent *persistent = (struct persistent *)request;
    coll_order_apply(g_steal_pointer(&persistent->order));
    return persistent->error;
}

static void destroy(struct request *request)
{
    struct persistent *persistent = (struct persistent *)request;
    struct request *model = &persistent->plan.model->request;
    coll_order_free(persistent->order);
    model->type->destroy(model);
    comm_release(persistent->comm);
    g_free(persistent);
}

MPI_Request persistent_publish(const struct persistent_plan *plan, struct comm *own)
{
    static const struct request_type type = {.class = CALL_CLASS_COLL,
                                             .describe = describe,
                                             .finish = finish,
                                             .start = start,
                                             .destroy = destroy};
    struct persistent *persistent = g_new(struct persistent, 1);
    *persistent = (struct persistent){.plan = *plan, .comm = own};
    request_init(&persistent->request, &type, plan->model->comm->handle);
    persistent->request.active = false;
    return request_publish(&persistent->request);
}
