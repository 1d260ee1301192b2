#include "models/storage/relay.h"

#include "base/pool.h"
#include "engine/wait_list.h"
#include "models/network/network.h"

enum { PACKET_BYTES = 1 << 20 };

/* The routers of one file system. */
struct gateway {
    GArray *relays;
    unsigned turns[2]; /* inward and outward, so that each direction is dealt evenly */
};

/* A message that goes through a router. */
struct forwarding {
    struct transfer rest; /* from the router on */
    bool is_last_router;
};

static struct pool forwardings = POOL_OF(struct forwarding);
static GPtrArray *gateways; /* for each host from `first_guarded` on */
static int first_guarded;

void relay_guard(int first, int end, GArray *relays)
{
    if (!gateways) {
        gateways = g_ptr_array_new();
        first_guarded = first;
    }
    struct gateway *gateway = g_new0(struct gateway, 1);
    gateway->relays = relays;
    g_ptr_array_set_size(gateways, end - first_guarded);
    for (int host = first; host < end; host++)
        gateways->pdata[host - first_guarded] = gateway;
}

static struct gateway *gateway_of(int host)
{
    unsigned index = (unsigned)(host - first_guarded);
    return gateways && index < gateways->len ? gateways->pdata[index] : NULL;
}

/* Data takes the routers in turn. The other messages of two hosts keep to one, and so to their
 * order: a lock's recall must not overtake its grant. */
static struct relay choose(struct gateway *gateway, const struct transfer *transfer, bool outward)
{
    unsigned turn = transfer->bytes > 0 ? gateway->turns[outward]++
                                        : (unsigned)(transfer->from.host + transfer->to.host);
    return g_array_index(gateway->relays, struct relay, turn % gateway->relays->len);
}

static void send_directly(const struct transfer *transfer)
{
    if (transfer->from.host == transfer->to.host)
        engine_soon(transfer->arrived);
    else
        network_send(transfer);
}

static void forward(void *arg)
{
    struct forwarding *forwarding = arg;
    if (forwarding->is_last_router)
        send_directly(&forwarding->rest);
    else
        relay_send(&forwarding->rest);
    pool_give(&forwardings, forwarding);
}

static sim_time first_packet_time(struct transfer transfer)
{
    if (transfer.from.host == transfer.to.host)
        return 0;
    transfer.bytes = MIN(transfer.bytes, PACKET_BYTES);
    struct lone_time time = network_lone_time(&transfer);
    return time.latency + time.bandwidth;
}

/* The two legs of data overlap. If each waited for the whole of the first, a node's requests would
 * move in a bunch, and leave the two networks idle by turns. */
void relay_send(const struct transfer *transfer)
{
    struct gateway *left = gateway_of(transfer->from.host),
                   *entered = gateway_of(transfer->to.host);
    if (left == entered) {
        send_directly(transfer);
        return;
    }
    struct relay relay = choose(left ? left : entered, transfer, left != NULL);
    struct forwarding *forwarding = pool_take(&forwardings);
    *forwarding = (struct forwarding){*transfer, !left};
    forwarding->rest.from = (struct place){left ? relay.front : relay.back, -1, -1};
    forwarding->rest.sent = NO_CALLBACK;
    struct transfer first = *transfer;
    first.to = (struct place){left ? relay.back : relay.front, -1, -1};
    first.arrived = CALLBACK(forward, forwarding);
    if (transfer->bytes > 0) {
        engine_after(first_packet_time(first), CAUSE_STORAGE, first.arrived);
        struct join *legs = join_open(transfer->arrived);
        first.arrived = join_branch(legs);
        forwarding->rest.arrived = join_branch(legs);
        join_close(legs);
    }
    send_directly(&first);
}
