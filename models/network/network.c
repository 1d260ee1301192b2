/* What every transfer goes through, whichever model shares out the links. */
#include "models/network/passage.h"
#include "models/network/piecewise.h"
#include "models/network/routes.h"
#include "models/node/node.h"

static struct {
    struct settings settings;
    bool flow;
    struct piecewise latency_factor, bandwidth_factor;
    struct piecewise send_overhead, isend_overhead, receive_overhead;
    sim_time message_gap;
    sim_time *nic_free; /* for each host */
} network;

static struct pool passages = POOL_OF(struct passage);

static bool read_function(const char *key, const char *text, enum unit_kind kind,
                          struct piecewise *function, GError **error)
{
    return piecewise_parse(text, kind, function, error) ||
           error_prefix(error, "%s=%s: ", key, text);
}

static bool read_functions(const struct settings *settings, GError **error)
{
    const char *isend = *settings->network_isend_overhead ? settings->network_isend_overhead
                                                          : settings->network_send_overhead;
    if (!read_function("network.latency_factor", settings->network_latency_factor, UNIT_NONE,
                       &network.latency_factor, error) ||
        !read_function("network.bandwidth_factor", settings->network_bandwidth_factor, UNIT_NONE,
                       &network.bandwidth_factor, error))
        return false;
    for (int i = 0; i < network.bandwidth_factor.count; i++)
        if (network.bandwidth_factor.pieces[i].constant == 0)
            return error_set(error,
                             "network.bandwidth_factor=%s: a factor of 0 would never move a "
                             "byte",
                             settings->network_bandwidth_factor);
    return read_function("network.send_overhead", settings->network_send_overhead, UNIT_TIME,
                         &network.send_overhead, error) &&
           read_function("network.isend_overhead", isend, UNIT_TIME, &network.isend_overhead,
                         error) &&
           read_function("network.receive_overhead", settings->network_receive_overhead, UNIT_TIME,
                         &network.receive_overhead, error);
}

bool network_init(struct platform *platform, const struct settings *settings, GError **error)
{
    network.settings = *settings;
    network.flow = g_str_equal(settings->network_model, "flow");
    network.message_gap = settings->network_message_rate > 0
                              ? time_from_seconds(1 / settings->network_message_rate)
                              : 0;
    g_free(network.nic_free);
    network.nic_free = g_new0(sim_time, (gsize)platform_host_count(platform));
    queue_init(settings);
    return read_functions(settings, error) && routes_init(platform, &network.settings, error) &&
           (!network.flow || flow_init(settings, error));
}

void network_run_engine(void)
{
    if (network.flow)
        flow_run_engine();
    else
        engine_run();
}

static void leave_nic(void *arg)
{
    struct passage *passage = arg;
    const struct route *route = passage->route;
    if (network.flow && route->pipe_count > 0 && route->pipes[0]->link >= 0)
        flow_start(passage);
    else
        queue_start(passage);
}

void network_send(const struct transfer *transfer)
{
    int from = transfer->from.host, to = transfer->to.host;
    bool through_nic = from != to || transfer->through_nic;
    struct route *route = through_nic ? routes_between(from, to) : NULL;
    if (!route)
        route = node_route(transfer->from, transfer->to);

    struct passage *passage = pool_take(&passages);
    int64_t bytes = transfer->bytes + network.settings.network_envelope;
    double latency = (double)route->latency * piecewise_at(&network.latency_factor, bytes);
    passage->transfer = *transfer;
    passage->route = route;
    passage->start = engine.now;
    passage->latency = (sim_time)MIN(latency, (double)TIME_LIMIT);
    passage->bytes = (double)bytes / piecewise_at(&network.bandwidth_factor, bytes);

    sim_time turn = engine.now;
    if (through_nic) {
        turn = MAX(turn, network.nic_free[from]);
        network.nic_free[from] = turn + network.message_gap;
    }
    if (turn == engine.now) {
        leave_nic(passage);
        return;
    }
    engine_at(turn, passage_cause(passage, CAUSE_CONTENTION), CALLBACK(leave_nic, passage));
    engine_expect(route);
}

static void charge(struct engine_mark *mark, sim_time duration, enum cause cause)
{
    duration = MIN(duration, engine.now - mark->time);
    if (duration == 0)
        return;
    mark->path = path_extend(mark->path, cause, mark->site, duration);
    mark->time += duration;
}

void passage_account(struct passage *passage, sim_time latency)
{
    charge(&passage->mark, latency, passage_cause(passage, CAUSE_LATENCY));
    sim_time alone = pipe_time(passage->bytes, passage->route->time_per_byte);
    /* Rounding each chunk up to a tick is no contention. */
    charge(&passage->mark, alone + alone / 1000000, passage_cause(passage, CAUSE_BANDWIDTH));
    engine_mark_resume(passage->mark, passage_cause(passage, CAUSE_CONTENTION));
}

void passage_arrive(void *arg)
{
    struct passage *passage = arg;
    const struct transfer *transfer = &passage->transfer;
    if (transfer_event_wanted())
        transfer_event_emit(&(struct transfer_event){transfer->from, transfer->to, transfer->bytes,
                                                     transfer->traffic, passage->start,
                                                     engine.now});
    struct callback arrived = transfer->arrived;
    route_release(passage->route);
    pool_give(&passages, passage);
    callback_run(arrived);
}

static sim_time overhead(const struct piecewise *function, int64_t bytes)
{
    double seconds = piecewise_at(function, bytes);
    return seconds > 0 ? time_from_seconds(seconds) : 0;
}

sim_time network_send_overhead(int64_t bytes, bool blocking)
{
    return overhead(blocking ? &network.send_overhead : &network.isend_overhead, bytes);
}

sim_time network_receive_overhead(int64_t bytes)
{
    return overhead(&network.receive_overhead, bytes);
}
