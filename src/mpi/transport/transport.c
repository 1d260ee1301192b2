#include "mpi/transport/transport.h"

#include "base/message.h"
#include "models/network/network.h"
#include "models/node/node.h"

/* What every message reads of its two ranks, kept close together. */
struct end {
    struct place place;
    int eager_in_flight;
};

static struct {
    struct end *ends;
    int *ranks_on; /* each host; NULL if that costs nothing */
    int64_t node_eager_limit;
    sim_time fetch_gap;
    bool has_node_overhead;
} transport;

static int *count_ranks_by_host(const struct place *places)
{
    int *counts = g_new0(int, (gsize)platform_host_count(mpi.platform));
    for (int rank = 0; rank < ranks_count(); rank++)
        counts[places[rank].host]++;
    return counts;
}

void transport_init(const struct place *places)
{
    const struct settings *settings = mpi.settings;
    transport.ends = pool_table((size_t)ranks_count(), sizeof(struct end));
    if (!transport.ends)
        message_fatal("there is not enough memory for %d ranks", ranks_count());
    for (int rank = 0; rank < ranks_count(); rank++)
        transport.ends[rank].place = places[rank];
    if (settings->p2p_node_peer_time > 0)
        transport.ranks_on = count_ranks_by_host(places);
    if (settings->p2p_fetch_rate > 0)
        transport.fetch_gap = time_from_seconds(1 / settings->p2p_fetch_rate);
    bool overruled = settings->origin[SETTING_ID_p2p_eager_limit] >
                     settings->origin[SETTING_ID_p2p_node_eager_limit];
    transport.node_eager_limit =
        overruled ? settings->p2p_eager_limit : settings->p2p_node_eager_limit;
    transport.has_node_overhead = SETTING_IS_CHOSEN(settings, p2p_node_overhead) ||
                                  !(SETTING_IS_GIVEN(settings, network_send_overhead) ||
                                    SETTING_IS_GIVEN(settings, network_isend_overhead) ||
                                    SETTING_IS_GIVEN(settings, network_receive_overhead));
}

int64_t transport_eager_limit(bool within_node)
{
    return within_node ? transport.node_eager_limit : mpi.settings->p2p_eager_limit;
}

/* Whether the card must fetch its data from memory. */
static bool is_fetched(const struct parcel *parcel)
{
    return !parcel->within_node && parcel->bytes > mpi.settings->p2p_inline_limit;
}

/* Its reader spins on one cache line, and the library has no message to handle. */
static bool is_flag(const struct parcel *parcel)
{
    return parcel->published && parcel->bytes <= 1;
}

/* Each end copies an eager message through a buffer that the other end, or the card, can reach. */
static sim_time buffering_time(const struct parcel *parcel)
{
    if (parcel->within_node)
        return node_buffering_time(transport.ends[parcel->from].place,
                                   transport.ends[parcel->to].place, parcel->bytes);
    return is_fetched(parcel) ? time_for_bytes(parcel->bytes, mpi.settings->p2p_buffer_bandwidth)
                              : 0;
}

void parcel_classify(struct parcel *parcel)
{
    parcel->within_node =
        transport.ends[parcel->from].place.host == transport.ends[parcel->to].place.host;
    parcel->eager = parcel->published ? is_flag(parcel)
                                      : parcel->bytes < transport_eager_limit(parcel->within_node);
    parcel->buffering = parcel->eager ? buffering_time(parcel) : 0;
}

void parcel_prepare(struct parcel *parcel)
{
    parcel_classify(parcel);
    bool crowded = parcel->eager &&
                   transport.ends[parcel->from].eager_in_flight++ >= mpi.settings->p2p_eager_window;
    parcel->holds_sender = parcel_needs_answer(parcel) || crowded;
}

static bool has_node_overhead(const struct parcel *parcel)
{
    return parcel->within_node && transport.has_node_overhead;
}

sim_time parcel_send_time(const struct parcel *parcel, bool blocking)
{
    if (parcel->published)
        return 0;
    return parcel->buffering + (has_node_overhead(parcel)
                                    ? mpi.settings->p2p_node_overhead
                                    : network_send_overhead(parcel->bytes, blocking));
}

sim_time parcel_receive_time(const struct parcel *parcel)
{
    if (is_flag(parcel))
        return 0;
    return parcel->buffering + (has_node_overhead(parcel)
                                    ? mpi.settings->p2p_node_overhead
                                    : network_receive_overhead(parcel->bytes));
}

static bool is_copied_once(const struct parcel *parcel)
{
    return parcel->published ||
           (parcel->within_node && !parcel->eager && mpi.settings->p2p_single_copy);
}

/* How late a rank sees an envelope from its own node, for polling the queues of all the others. */
static sim_time polling_time(const struct parcel *parcel)
{
    if (!transport.ranks_on || !parcel->within_node || parcel->published)
        return 0;
    int others = MAX(transport.ranks_on[transport.ends[parcel->to].place.host] - 2, 0);
    return time_from_seconds(others * time_to_seconds(mpi.settings->p2p_node_peer_time));
}

struct transfer parcel_transfer(const struct parcel *parcel)
{
    bool fetched = is_fetched(parcel);
    return (struct transfer){.from = transport.ends[parcel->from].place,
                             .to = transport.ends[parcel->to].place,
                             .bytes = parcel->bytes,
                             .footprint = parcel->footprint,
                             .added_latency = fetched         ? mpi.settings->p2p_fetch_time
                                              : parcel->eager ? polling_time(parcel)
                                                              : 0,
                             .card_time = fetched ? transport.fetch_gap : 0,
                             .traffic = parcel->traffic,
                             .copier = parcel->eager            ? COPIED_IN_CALLS
                                       : is_copied_once(parcel) ? COPIED_BY_SINK
                                                                : COPIED_BY_BOTH,
                             .fresh = parcel->fresh,
                             .pins = !parcel->published && is_copied_once(parcel)};
}

static void signal_to(struct parcel *parcel, int from, int to, callback_function *arrived)
{
    network_send(&(struct transfer){.from = transport.ends[from].place,
                                    .to = transport.ends[to].place,
                                    .added_latency = polling_time(parcel),
                                    .traffic = parcel->traffic,
                                    .arrived = CALLBACK(arrived, parcel),
                                    .prefetch = parcel->type->announcing});
}

static void send_data(struct parcel *parcel, bool releases, callback_function *arrived)
{
    struct transfer transfer = parcel_transfer(parcel);
    transfer.sent = releases ? CALLBACK(parcel->type->released, parcel) : NO_CALLBACK;
    transfer.arrived = CALLBACK(arrived, parcel);
    transfer.prefetch = parcel->type->announcing;
    network_send(&transfer);
}

static void eager_data_arrived(void *arg)
{
    struct parcel *parcel = arg;
    transport.ends[parcel->from].eager_in_flight--;
    parcel->type->announced(parcel);
}

void parcel_launch(void *arg)
{
    struct parcel *parcel = arg;
    if (parcel->eager)
        send_data(parcel, parcel->holds_sender && !parcel->synchronous, eager_data_arrived);
    else if (mpi.settings->p2p_handshake)
        signal_to(parcel, parcel->from, parcel->to, parcel->type->announced);
    else
        parcel->type->announced(parcel);
}

static void answer_arrived(void *arg)
{
    struct parcel *parcel = arg;
    if (parcel->eager)
        parcel->type->released(parcel);
    else
        send_data(parcel, true, parcel->type->delivered);
}

/* A receiver that copies from its sender's memory has nobody to ask. */
static void send_answer(void *arg)
{
    struct parcel *parcel = arg;
    if (is_copied_once(parcel))
        answer_arrived(parcel);
    else
        signal_to(parcel, parcel->to, parcel->from, answer_arrived);
}

static void answer(void *arg)
{
    struct parcel *parcel = arg;
    parcel->answered = engine_now();
    sim_time setup = parcel->within_node ? mpi.settings->p2p_node_handshake_time
                                         : mpi.settings->p2p_handshake_time;
    if (parcel->eager || parcel->published || setup == 0)
        send_answer(parcel);
    else
        engine_after(setup, parcel_cause(parcel), CALLBACK(send_answer, parcel));
}

static void answer_when_possible(struct parcel *parcel)
{
    if (!mpi.settings->p2p_handshake)
        answer_arrived(parcel);
    else if (mpi.settings->p2p_progress == P2P_PROGRESS_HARDWARE)
        answer(parcel);
    else
        transport_on_progress(parcel->to, CALLBACK(answer, parcel));
}

void parcel_accept(struct parcel *parcel, int64_t bytes)
{
    if (!parcel->eager) {
        parcel->bytes = bytes;
        answer_when_possible(parcel);
        return;
    }
    if (parcel->synchronous)
        answer_when_possible(parcel);
    parcel->type->delivered(parcel);
}

void transport_on_progress(int rank, struct callback task)
{
    if (transport_runs_apart())
        callback_run(task);
    else
        process_on_progress(process_at(rank), task);
}
