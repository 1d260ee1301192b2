/* The flow model: SimGrid's solver shares the links, on a clock that moves with the engine's. */
#include "base/home.h"
#include "models/network/passage.h"
#include "platform/simgrid.h"

static struct {
    const struct simgrid_api *api;
    struct simgrid_sharing sharing;
    bool running;
    GQueue early;         /* passages that were started before SimGrid was */
    int under_way;        /* in SimGrid */
    struct passage *done; /* ended in SimGrid, and not yet reported */
    GArray *hops;
} flow;

static sim_time advance(sim_time limit)
{
    if (flow.done)
        return engine.now;
    if (flow.under_way == 0)
        return limit;
    home_move(PROCESS_HOME);
    double waited;
    flow.done = flow.api->flow_wait(limit == TIME_NEVER ? -1 : time_to_seconds(limit - engine.now),
                                    &waited);
    if (!flow.done)
        return limit;
    flow.under_way--;
    return MIN(engine.now + time_from_seconds(waited), limit);
}

/* The solver keeps no history, so the bytes are reported as spread evenly over the whole flow. */
static void report_link_use(const struct passage *passage)
{
    sim_time start = MIN(passage->details->mark.time + passage->latency, engine.now);
    for (int i = 0; link_use_event_wanted() && i < passage->route->pipe_count; i++)
        link_use_event_emit(&(struct link_use_event){passage->route->pipes[i]->link,
                                                     (int64_t)passage->bytes, start, engine.now});
}

static void report(void)
{
    struct passage *passage = g_steal_pointer(&flow.done);
    report_link_use(passage);
    passage_account(passage, passage->latency);
    if (passage->details->sent.run)
        engine_soon(passage->details->sent);
    engine_soon(CALLBACK(passage_arrive, passage));
    engine.events_pending--;
}

static void hand_over(struct passage *passage)
{
    const struct route *route = passage->route;
    g_array_set_size(flow.hops, 0);
    for (int i = 0; i < route->pipe_count + route->back_count; i++) {
        const struct pipe *pipe = route->pipes[i];
        struct simgrid_hop hop = {pipe->link, pipe_bandwidth(pipe), pipe->shared};
        g_array_append_val(flow.hops, hop);
    }
    const struct simgrid_hop *hops = (const struct simgrid_hop *)flow.hops->data;
    AT_HOME;
    flow.api->flow_start(&(struct simgrid_flow){
        hops, hops + route->pipe_count, route->pipe_count, route->back_count,
        time_to_seconds(route->latency),
        route->latency > 0 ? (double)passage->latency / (double)route->latency : 1,
        MAX(passage->bytes, 1), passage});
    flow.under_way++;
}

void flow_start(struct passage *passage)
{
    passage->details->mark = engine_mark();
    engine.events_pending++; /* so that a rank which polls for it is not taken for deadlocked */
    if (flow.running)
        hand_over(passage);
    else
        g_queue_push_tail(&flow.early, passage);
}

static void run_inside_simgrid(void)
{
    flow.running = true;
    while (!g_queue_is_empty(&flow.early))
        hand_over(g_queue_pop_head(&flow.early));
    engine_run();
    flow.running = false;
    flow.under_way = 0;
}

void flow_run_engine(void)
{
    static const struct engine_partner partner = {advance, report};
    engine_set_partner(&partner);
    flow.api->flows_run(&flow.sharing, run_inside_simgrid);
}

bool flow_init(const struct settings *settings, GError **error)
{
    flow.sharing = (struct simgrid_sharing){(double)settings->network_tcp_window,
                                            (double)settings->network_sharing_weight,
                                            settings->network_cross_traffic};
    flow.hops = g_array_new(FALSE, FALSE, sizeof(struct simgrid_hop));
    flow.api = simgrid_open(error);
    return flow.api != NULL;
}
