/* What every transfer goes through, whichever model shares out the links. */
#include "base/message.h"
#include "models/network/adaptive.h"
#include "models/network/cards.h"
#include "models/network/piecewise.h"
#include "models/network/routes.h"
#include "models/node/node.h"

static struct {
    struct settings settings;
    bool flow, adaptive;
    int cards, rails;
    struct piecewise latency_factor, bandwidth_factor;
    struct piecewise send_overhead, isend_overhead, receive_overhead;
    sim_time message_gap;
    sim_time *nic_free; /* for each card of each host */
    uint64_t arrivals_besides_rma;
} network;

static struct pool passages, details = POOL_OF(struct passage_details);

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

/* Warns if adaptive routing is asked for where there are ways that it cannot choose among. */
static bool can_adapt(const struct platform *platform, const struct settings *settings)
{
    if (settings->network_routing == NETWORK_STATIC)
        return false;
    const char *obstacle = network.flow                      ? "network.model=flow"
                           : settings->network_cross_traffic ? "network.cross_traffic=on"
                           : platform_longest_static_route(platform) == 0
                               ? "a platform that SimGrid routes"
                               : NULL;
    if (obstacle)
        message_warn_once("network.routing=adaptive has no effect: routes are static with %s",
                          obstacle);
    return !obstacle && platform_longest_other_route(platform) > 0;
}

bool network_init(struct platform *platform, const struct settings *settings, GError **error)
{
    network.settings = *settings;
    network.flow = settings->network_model == NETWORK_FLOW;
    network.message_gap = settings->network_message_rate > 0
                              ? time_from_seconds(1 / settings->network_message_rate)
                              : 0;
    network.adaptive = can_adapt(platform, settings);
    network.cards = platform_card_count(platform);
    network.rails = (int)MIN(settings->network_rails, network.cards);
    g_free(network.nic_free);
    network.nic_free =
        g_new0(sim_time, (gsize)platform_host_count(platform) * (gsize)network.cards);
    int longest_way = network.adaptive ? platform_longest_other_route(platform) : 0;
    int longest =
        MAX(MAX(platform_longest_static_route(platform), longest_way), NODE_LONGEST_ROUTE);
    passages = (struct pool){sizeof(struct passage) + route_size(longest), NULL};
    if (network.adaptive) {
        adaptive_init(settings, passages.size);
        passages.size += sizeof(struct steering);
    }
    queue_init(settings, longest_way);
    return read_functions(settings, error) && routes_init(platform, &network.settings, error) &&
           cards_init(platform, settings, error) && (!network.flow || flow_init(settings, error));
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

static void fetch_for_passage(const void *arg)
{
    const struct passage *passage = arg;
    const struct route *route = passage->route;
    if (passage->details)
        fetch_bytes(passage->details, sizeof *passage->details);
    if (route != passage_own_route(passage))
        fetch_line(route);
    else if (passage->is_small)
        for (int i = passage->next_pipe; i < route->pipe_count; i++)
            fetch_line(route->pipes[i]);
}

const struct prefetch passage_prefetch = {3 * (size_t)CACHE_LINE, fetch_for_passage, NULL};

static void fetch_for_arrival(const void *arg)
{
    const struct passage *passage = arg;
    if (passage->details)
        fetch_bytes(passage->details, sizeof *passage->details);
    fetch_bytes(passage->arrived.arg, passage->prefetch ? passage->prefetch->bytes : CACHE_LINE);
}

static void fetch_further_for_arrival(const void *arg)
{
    const struct passage *passage = arg;
    if (passage->prefetch && passage->prefetch->fetch)
        passage->prefetch->fetch(passage->arrived.arg);
}

const struct prefetch arrival_prefetch = {sizeof(struct passage), fetch_for_arrival,
                                          fetch_further_for_arrival};

static bool uses_nic(const struct transfer *transfer)
{
    return transfer->from.host != transfer->to.host || transfer->through_nic;
}

static inline void find_route(struct passage *passage, const struct transfer *transfer,
                              const struct route_ends *ends)
{
    struct route *own = passage_own_route(passage);
    bool through_nic = uses_nic(transfer);
    passage->holds_route = false;
    passage->is_steered = false;
    if (through_nic && routes_compute(ends, ROUTE_STATIC, own)) {
        passage->route = own;
        passage->is_steered = network.adaptive && own->pipe_count > 2;
        return;
    }
    passage->route = through_nic ? routes_look_up(ends) : NULL;
    passage->holds_route = passage->route != NULL;
    if (!passage->route) {
        node_route(transfer, own);
        passage->route = own;
    }
}

static struct passage_details *details_of(const struct transfer *transfer, bool is_stripe)
{
    struct passage_details *made = pool_take(&details);
    made->report = passage_report_of(transfer);
    made->sent = transfer->sent;
    made->is_many_messages = transfer->messages > 1;
    made->is_stripe = is_stripe;
    return made;
}

/* A passage with its route, latency and bytes. */
static inline struct passage *passage_new(const struct transfer *transfer,
                                          const struct route_ends *ends)
{
    struct passage *passage = pool_take(&passages);
    passage->is_small = transfer->bytes <= network.settings.network_small_message;
    find_route(passage, transfer, ends);
    int64_t envelope = network.settings.network_envelope;
    int64_t each = transfer->bytes + envelope, all = each;
    if (G_UNLIKELY(transfer->messages > 1)) {
        each = transfer->bytes / transfer->messages + envelope;
        all = transfer->bytes + transfer->messages * envelope;
    }
    double factor = piecewise_at(&network.latency_factor, each);
    double latency = (double)passage->route->latency * factor;
    if (passage->is_steered)
        adaptive_begin(passage, ends, factor);
    passage->latency = (sim_time)MIN(latency, (double)TIME_LIMIT) + transfer->added_latency;
    passage->bytes = (double)all / piecewise_at(&network.bandwidth_factor, each);
    return passage;
}

/* Over how many cards it goes. */
static int rails_of(const struct transfer *transfer)
{
    bool is_striped =
        transfer->from.host != transfer->to.host && transfer->traffic < TRAFFIC_STORAGE &&
        transfer->bytes / MAX(transfer->messages, 1) > network.settings.network_rail_threshold;
    return is_striped ? network.rails : 1;
}

static struct route_ends first_cards(const struct transfer *transfer)
{
    return (struct route_ends){transfer->from.host, transfer->to.host, 0, 0};
}

struct lone_time network_lone_time(const struct transfer *transfer)
{
    struct route_ends ends = network.cards > 1 ? cards_nearest(transfer) : first_cards(transfer);
    struct transfer stripe = *transfer;
    stripe.bytes /= rails_of(transfer);
    struct passage *passage = passage_new(&stripe, &ends);
    struct lone_time time = {passage->latency,
                             pipe_time(passage->bytes, passage->route->time_per_byte)};
    passage->details = NULL;
    passage_free(passage);
    return time;
}

G_GNUC_NO_INLINE static void send_over_cards(const struct transfer *transfer)
{
    if (rails_of(transfer) > 1) {
        stripes_send(transfer, network.rails);
        return;
    }
    bool is_file_data = transfer->traffic == TRAFFIC_STORAGE &&
                        transfer->bytes > network.settings.network_small_message;
    struct route_ends ends = is_file_data ? cards_in_turn(transfer) : cards_nearest(transfer);
    passage_send(transfer, &ends, false);
}

void network_send(const struct transfer *transfer)
{
    struct route_ends ends = first_cards(transfer);
    if (network.cards > 1 && uses_nic(transfer))
        send_over_cards(transfer);
    else
        passage_send(transfer, &ends, false);
}

void passage_send(const struct transfer *transfer, const struct route_ends *ends, bool is_stripe)
{
    struct passage *passage = passage_new(transfer, ends);
    passage->arrived = transfer->arrived;
    passage->prefetch = transfer->prefetch;
    passage->traffic = transfer->traffic;
    passage->next_pipe = 0;
    bool plain = passage->is_small && !transfer->sent.run && !network.flow;
    passage->details = plain && !transfer_event_wanted() ? NULL : details_of(transfer, is_stripe);

    sim_time turn = engine.now;
    if (uses_nic(transfer)) {
        sim_time *nic_free = &network.nic_free[ends->from * network.cards + ends->from_card];
        turn = MAX(turn, *nic_free);
        *nic_free =
            turn + MAX(network.message_gap, transfer->card_time) * MAX(transfer->messages, 1);
    }
    if (turn == engine.now) {
        leave_nic(passage);
        return;
    }
    engine_at(turn, passage_cause(passage, CAUSE_CONTENTION), CALLBACK(leave_nic, passage));
    engine_expect(&passage_prefetch);
}

static void charge(struct engine_mark *mark, sim_time duration, enum cause cause)
{
    duration = MIN(duration, engine.now - mark->time);
    mark->path = path_extend(mark->path, (struct path_part){cause, mark->site, duration});
    mark->time += duration;
}

void passage_account(struct passage *passage, sim_time latency)
{
    struct engine_mark *mark = &passage->details->mark;
    charge(mark, latency, passage_cause(passage, CAUSE_LATENCY));
    sim_time alone = pipe_time(passage->bytes, passage->route->time_per_byte);
    /* Rounding each chunk up to a tick is no contention. */
    charge(mark, alone + alone / 1000000, passage_cause(passage, CAUSE_BANDWIDTH));
    engine_mark_resume(*mark, passage_cause(passage, CAUSE_CONTENTION));
}

void passage_free(struct passage *passage)
{
    if (passage->holds_route)
        routes_release(passage->route);
    if (passage->details)
        pool_give(&details, passage->details);
    pool_give(&passages, passage);
}

void passage_arrive(void *arg)
{
    struct passage *passage = arg;
    struct passage_details *all = passage->details;
    if (all && !all->is_stripe && passage->traffic != TRAFFIC_COMPUTING) {
        all->report.end = engine.now;
        transfer_event_emit(&all->report);
    }
    network.arrivals_besides_rma += passage->traffic != TRAFFIC_RMA;
    struct callback arrived = passage->arrived;
    passage_free(passage);
    callback_run(arrived);
}

uint64_t network_arrivals_besides_rma(void)
{
    return network.arrivals_besides_rma;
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
