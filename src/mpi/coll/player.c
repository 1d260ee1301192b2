#include "mpi/coll/player.h"

#include "models/network/network.h"
#include "mpi/coll/ring.h"
#include "mpi/coll/stages.h"

/* A message above the eager limit is offered first, and sent when the receiver has asked for it. */
struct coll_transfer {
    struct coll_transfer *next;
    struct seat *from, *to;
    int64_t bytes;
    int64_t round;
    sim_time receive_time; /* of the receiver's processor */
    /* What the seats could tell too, but only after a cache miss each. */
    struct meeting *meeting;
    const struct place *source, *sink;
};

/* What has come for a round that the receiver has not reached. */
struct early_messages {
    struct early_messages *next;
    int64_t round;
    int delivered;
    sim_time receive_time;
    struct coll_transfer *offers, *last_offer;
};

struct seat_round {
    struct coll_round round;
    struct seat *seat;
};

static struct pool messages = POOL_OF(struct coll_transfer);
static struct pool early_rounds = POOL_OF(struct early_messages);

static void play_rounds(struct seat *seat);

/* Rounds are numbered alike on all members, and ascend. */
static int64_t round_of(const struct seat *seat)
{
    return (int64_t)seat->stage << 40 | (int64_t)seat->step << 32 | seat->round;
}

static void occupy(struct seat *seat, sim_time duration)
{
    seat->busy_until = MAX(seat->busy_until, engine_now()) + duration;
}

static void fetch_places(const void *arg)
{
    const struct coll_transfer *message = arg;
    fetch_line(message->source);
    fetch_line(message->sink);
}

static void fetch_receiver(const void *arg)
{
    fetch_bytes(((const struct coll_transfer *)arg)->to, sizeof(struct seat));
}

static const struct prefetch departure = {sizeof(struct coll_transfer), fetch_places, NULL};
static const struct prefetch arrival = {sizeof(struct coll_transfer), fetch_receiver, NULL};

enum direction { TO_RECEIVER, TO_SENDER };

static void transmit(struct coll_transfer *message, enum direction direction, int64_t bytes,
                     struct callback sent, void (*arrived)(void *message))
{
    network_send(
        &(struct transfer){.from = direction == TO_SENDER ? *message->sink : *message->source,
                           .to = direction == TO_SENDER ? *message->source : *message->sink,
                           .bytes = bytes,
                           .traffic = player_traffic(message->meeting),
                           .sent = sent,
                           .arrived = CALLBACK(arrived, message),
                           .prefetch = direction == TO_SENDER ? &departure : &arrival});
}

static void drop(struct coll_transfer *message)
{
    struct meeting *meeting = message->meeting;
    pool_give(&messages, message);
    meeting_release(meeting);
}

static void count_off(void *arg)
{
    struct seat *seat = arg;
    if (--seat->awaited == 0) {
        seat->round++;
        play_rounds(seat);
    }
}

static bool is_in_round(const struct seat *seat, int64_t round)
{
    return seat->joined && round_of(seat) == round;
}

static struct early_messages *early_messages_for(struct seat *seat, int64_t round)
{
    struct early_messages **link = &seat->early;
    if (seat->early && seat->last_early->round == round)
        return seat->last_early;
    if (seat->early && seat->last_early->round < round)
        link = &seat->last_early->next;
    while (*link && (*link)->round < round)
        link = &(*link)->next;
    if (!*link || (*link)->round != round) {
        struct early_messages *early = pool_take(&early_rounds);
        *early = (struct early_messages){.next = *link, .round = round};
        *link = early;
        if (!early->next)
            seat->last_early = early;
    }
    return *link;
}

static void data_arrived(void *arg)
{
    struct coll_transfer *message = arg;
    if (is_in_round(message->to, message->round)) {
        occupy(message->to, message->receive_time);
        count_off(message->to);
    } else {
        struct early_messages *early = early_messages_for(message->to, message->round);
        early->delivered++;
        early->receive_time += message->receive_time;
    }
    drop(message);
}

static void acceptance_arrived(void *arg)
{
    struct coll_transfer *message = arg;
    transmit(message, TO_RECEIVER, message->bytes, CALLBACK(count_off, message->from),
             data_arrived);
}

static void accept_offer(struct coll_transfer *message)
{
    transmit(message, TO_SENDER, 0, NO_CALLBACK, acceptance_arrived);
}

static void offer_arrived(void *arg)
{
    struct coll_transfer *message = arg;
    if (is_in_round(message->to, message->round)) {
        accept_offer(message);
        return;
    }
    struct early_messages *early = early_messages_for(message->to, message->round);
    *(early->offers ? &early->last_offer->next : &early->offers) = message;
    early->last_offer = message;
}

static bool is_eager(int64_t bytes)
{
    return bytes < mpi.settings->p2p_eager_limit;
}

static void launch(void *arg)
{
    struct coll_transfer *message = arg;
    bool eager = is_eager(message->bytes);
    transmit(message, TO_RECEIVER, eager ? message->bytes : 0, NO_CALLBACK,
             eager ? data_arrived : offer_arrived);
}

static inline struct coll_transfer *message_new(struct seat *seat, int to, int64_t bytes,
                                                bool combined)
{
    struct meeting *meeting = seat->meeting;
    sim_time receive_time = network_receive_overhead(bytes);
    if (combined)
        receive_time += time_for_bytes(bytes, mpi.settings->coll_reduce_bandwidth);
    struct coll_transfer *message = pool_take(&messages);
    int member = stage_member(seat, to);
    *message =
        (struct coll_transfer){.from = seat,
                               .to = meeting_seat(meeting, member),
                               .bytes = bytes,
                               .round = round_of(seat),
                               .receive_time = receive_time,
                               .meeting = meeting,
                               .source = &rank_at(group_at(meeting->group, seat->member))->place,
                               .sink = &rank_at(group_at(meeting->group, member))->place};
    meeting->references++;
    return message;
}

static void send_message(struct coll_round *round, int to, int64_t bytes, bool combined)
{
    struct seat *seat = CONTAINER_OF(round, struct seat_round, round)->seat;
    struct coll_transfer *message = message_new(seat, to, bytes, combined);
    seat->awaited += !is_eager(bytes);
    occupy(seat, network_send_overhead(bytes, false));
    engine_at(seat->busy_until, player_cause(seat->meeting), CALLBACK(launch, message));
    engine_expect(&departure);
}

static void send_relay(struct coll_round *round, int to, int hops)
{
    struct seat *seat = CONTAINER_OF(round, struct seat_round, round)->seat;
    struct coll_transfer *last = message_new(seat, to, ring_message_size(seat), false);
    occupy(seat, ring_relay(seat, hops, CALLBACK(data_arrived, last)));
}

static void take_early_messages(struct seat *seat)
{
    struct early_messages *early = seat->early;
    if (!early || early->round != round_of(seat))
        return;
    seat->awaited -= early->delivered;
    occupy(seat, early->receive_time);
    for (struct coll_transfer *offer = early->offers; offer; offer = offer->next)
        accept_offer(offer);
    seat->early = early->next;
    pool_give(&early_rounds, early);
}

/* Returns false if the seat's present algorithm has no such round. */
static bool begin_round(struct seat *seat)
{
    struct seat_round current = {{seat->round, send_message, send_relay, 0}, seat};
    coll_script *script = seat->meeting->agenda.script;
    seat->awaited = 0;
    if (!(script ? script(seat, &current.round)
                 : seat->recipe[seat->step](&seat->team, &current.round)))
        return false;
    seat->awaited += current.round.receives;
    take_early_messages(seat);
    return true;
}

/* Returns false if there is no stage left for it. */
static bool enter_stage_from(struct seat *seat, int first)
{
    seat->step = 0;
    for (seat->stage = (uint8_t)first; seat->stage < STAGE_COUNT; seat->stage++) {
        stage_enter(seat);
        if (seat->recipe)
            return true;
    }
    return false;
}

static bool next_algorithm(struct seat *seat)
{
    seat->round = 0;
    if (!seat->meeting->agenda.script && seat->recipe[++seat->step])
        return true;
    return enter_stage_from(seat, seat->stage + 1);
}

static void play_rounds(struct seat *seat)
{
    do {
        for (; begin_round(seat); seat->round++)
            if (seat->awaited > 0)
                return;
    } while (next_algorithm(seat));
    meeting_schedule_ended(seat);
}

void player_start(struct seat *seat)
{
    enter_stage_from(seat, 0);
    play_rounds(seat);
}

void player_forget(struct seat *seat)
{
    while (seat->early) {
        struct early_messages *early = seat->early;
        seat->early = early->next;
        pool_give(&early_rounds, early);
    }
}
