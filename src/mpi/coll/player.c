#include "mpi/coll/player.h"

#include "base/time_sum.h"
#include "models/node/node.h"
#include "mpi/coll/ring.h"
#include "mpi/coll/stages.h"

struct coll_transfer {
    struct parcel parcel;
    struct coll_transfer *next;
    struct seat *from, *to;
    struct meeting *meeting; /* which the seats could tell too, but only after a cache miss */
    int64_t round;
    sim_time receive_time; /* of the receiver's processor */
    int ends;              /* that are not done with it */
};

/* What has come for a round that the receiver has not reached. */
struct early_messages {
    struct early_messages *next;
    int64_t round;
    int delivered; /* those that need no answer */
    sim_time receive_time;
    struct coll_transfer *offers, *last_offer;
};

struct seat_round {
    struct coll_round round;
    struct seat *seat;
};

static struct pool messages = POOL_OF(struct coll_transfer);
static struct pool early_rounds = POOL_OF(struct early_messages);

static callback_function play_rounds;

/* Rounds are numbered alike on all members, and ascend. */
static int64_t round_of(const struct seat *seat)
{
    int64_t stage = seat->stage ? seat->stage->number : 0;
    return stage << 40 | (int64_t)seat->step << 32 | seat->round;
}

static int rank_of(const struct meeting *meeting, int member)
{
    return group_at(meeting->group, member);
}

/* The work of a nonblocking collective is done in the rank's MPI calls, and holds them up. */
static void occupy(struct seat *seat, sim_time duration)
{
    sim_time start = MAX(seat->busy_until, engine_now());
    if (!seat->attended && !transport_runs_apart()) {
        struct process *process = process_at(rank_of(seat->meeting, seat->member));
        if (!process_makes_progress(process)) {
            seat->put_off = time_sum(seat->put_off, duration);
            return;
        }
        sim_time turn = process_occupy_core(process, duration);
        start = MAX(start, turn);
        process_disturb_polls(process);
    }
    seat->busy_until = time_sum(start, duration);
}

static void fetch_receiver(const void *arg)
{
    fetch_bytes(((const struct coll_transfer *)arg)->to, sizeof(struct seat));
}

static const struct prefetch departure = {sizeof(struct parcel), NULL, NULL};
static const struct prefetch arrival = {sizeof(struct coll_transfer), fetch_receiver, NULL};

static void drop(struct coll_transfer *message)
{
    struct meeting *meeting = message->meeting;
    if (--message->ends > 0)
        return;
    pool_give(&messages, message);
    meeting_release(meeting);
}

/* A round begins only when the library gets the rank's processor. */
static void play_when_possible(struct seat *seat)
{
    if (seat->attended)
        play_rounds(seat);
    else
        transport_on_progress(rank_of(seat->meeting, seat->member), CALLBACK(play_rounds, seat));
}

static void count_off(struct seat *seat)
{
    if (--seat->awaited > 0)
        return;
    seat->in_round = false;
    seat->round = seat->next_round;
    play_when_possible(seat);
}

static bool is_in_round(const struct seat *seat, int64_t round)
{
    return seat->in_round && round_of(seat) == round;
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
        early->receive_time = time_sum(early->receive_time, message->receive_time);
    }
    drop(message);
}

static void sender_is_done(void *arg)
{
    struct coll_transfer *message = arg;
    count_off(message->from);
    drop(message);
}

static void accept_offer(struct coll_transfer *message)
{
    parcel_accept(&message->parcel, message->parcel.bytes);
}

static void envelope_arrived(void *arg)
{
    struct coll_transfer *message = arg;
    if (!parcel_needs_answer(&message->parcel) || is_in_round(message->to, message->round)) {
        accept_offer(message);
        return;
    }
    struct early_messages *early = early_messages_for(message->to, message->round);
    *(early->offers ? &early->last_offer->next : &early->offers) = message;
    early->last_offer = message;
}

static const struct parcel_type parcels = {envelope_arrived, sender_is_done, data_arrived,
                                           &arrival};

/* The buffers that a rank goes through in the whole call. */
static int64_t footprint_of(const struct meeting *meeting)
{
    const struct coll_cost *cost = &meeting->agenda.cost;
    switch (cost->pattern) {
    case COLL_ALLTOALL:
    case COLL_ALLTOALLV:
        return 2 * cost->bytes * meeting->group->size;
    case COLL_ALLGATHER:
    case COLL_ALLGATHERV:
        return cost->bytes * meeting->group->size;
    default:
        return 2 * cost->bytes;
    }
}

struct parcel player_parcel(const struct seat *seat, int from, int to, int64_t bytes)
{
    const struct meeting *meeting = seat->meeting;
    enum coll_pattern pattern = meeting->agenda.cost.pattern;
    /* Only an all-to-all sends the caller's buffer as it is. The others pass on what has come. */
    return (struct parcel){.type = &parcels,
                           .bytes = bytes,
                           .footprint = footprint_of(meeting),
                           .from = rank_of(meeting, from),
                           .to = rank_of(meeting, to),
                           .traffic =
                               meeting->agenda.cost.for_io ? TRAFFIC_EXCHANGE : TRAFFIC_COLLECTIVE,
                           .fresh = pattern != COLL_ALLTOALL && pattern != COLL_ALLTOALLV};
}

static inline struct coll_transfer *message_new(struct seat *seat, int to, int64_t bytes)
{
    struct meeting *meeting = seat->meeting;
    struct coll_transfer *message = pool_take(&messages);
    int member = stage_member(seat, to);
    *message = (struct coll_transfer){.parcel = player_parcel(seat, seat->member, member, bytes),
                                      .from = seat,
                                      .to = meeting_seat(meeting, member),
                                      .meeting = meeting,
                                      .round = round_of(seat),
                                      .ends = 1};
    meeting->references++;
    return message;
}

static struct seat *seat_of(struct coll_round *round)
{
    return CONTAINER_OF(round, struct seat_round, round)->seat;
}

static void send_message(struct coll_round *round, int to, int64_t bytes, unsigned flags)
{
    struct seat *seat = seat_of(round);
    struct coll_transfer *message = message_new(seat, to, bytes);
    struct parcel *parcel = &message->parcel;
    parcel->synchronous = flags & SEND_SYNCHRONOUS;
    parcel->published = flags & SEND_PUBLISHED;
    parcel_prepare(parcel);
    message->receive_time = player_receive_time(parcel, flags);
    message->ends += parcel->holds_sender;
    seat->awaited += parcel->holds_sender;
    occupy(seat, parcel_send_time(parcel, false));
    engine_at(seat->busy_until, player_cause(seat->meeting), CALLBACK(parcel_launch, parcel));
    engine_expect(&departure);
}

static void send_relay(struct coll_round *round, int to, int hops, int64_t bytes, unsigned flags)
{
    struct seat *seat = seat_of(round);
    struct ring *ring = ring_of(seat, bytes, flags);
    struct coll_transfer *last = message_new(seat, to, ring_message_size(ring));
    parcel_classify(&last->parcel);
    last->receive_time = player_receive_time(&last->parcel, flags);
    occupy(seat, ring_relay(ring, seat, hops, CALLBACK(data_arrived, last)));
}

static void copy_locally(struct coll_round *round, int64_t bytes, int64_t blocks)
{
    occupy(seat_of(round), node_copy_time(bytes, 1) +
                               time_product(MAX(blocks - 1, 0), mpi.settings->coll_block_time));
}

/* Only where counts disagree has anything come for a round that the seat has passed over. */
static void take_early_messages(struct seat *seat)
{
    while (seat->early && seat->early->round <= round_of(seat)) {
        struct early_messages *early = seat->early;
        if (early->round == round_of(seat)) {
            seat->awaited -= early->delivered;
            occupy(seat, early->receive_time);
        }
        seat->early = early->next;
        for (struct coll_transfer *offer = early->offers, *next; offer; offer = next) {
            next = offer->next;
            accept_offer(offer);
        }
        pool_give(&early_rounds, early);
    }
}

/* Returns false if the seat's present step has no such round. */
static bool begin_round(struct seat *seat)
{
    struct seat_round current = {{seat->round, send_message, send_relay, copy_locally, 0, 0}, seat};
    coll_script *script = seat->meeting->agenda.script;
    seat->awaited = 0;
    if (!(script ? script(seat, &current.round)
                 : seat->stage->steps[seat->step](&seat->team, &current.round)))
        return false;
    seat->next_round = MAX(seat->round + 1, current.round.idle_until);
    /* The extra one keeps a message that is delivered at once from ending the round here. */
    seat->awaited += current.round.receives + 1;
    seat->in_round = true;
    take_early_messages(seat);
    seat->in_round = --seat->awaited > 0;
    return true;
}

static bool next_step(struct seat *seat)
{
    seat->round = 0;
    return seat->stage && (seat->stage->steps[++seat->step] || stage_next(seat));
}

static void play_rounds(void *arg)
{
    struct seat *seat = arg;
    sim_time put_off = seat->put_off;
    seat->put_off = 0;
    if (put_off > 0)
        occupy(seat, put_off);
    do {
        for (; begin_round(seat); seat->round = seat->next_round)
            if (seat->in_round)
                return;
    } while (next_step(seat));
    meeting_schedule_ended(seat);
}

void player_start(struct seat *seat)
{
    if (mpi.settings->coll_call_time > 0)
        occupy(seat, mpi.settings->coll_call_time);
    if (seat->stage || seat->meeting->agenda.script)
        play_when_possible(seat);
    else
        meeting_schedule_ended(seat);
}

void player_forget(struct seat *seat)
{
    while (seat->early) {
        struct early_messages *early = seat->early;
        seat->early = early->next;
        pool_give(&early_rounds, early);
    }
}
