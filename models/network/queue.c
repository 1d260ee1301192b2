/* The queue model. A pipe carries one thing at a time. The head of a message moves on to the next
 * pipe as soon as it has its turn on this one, and the route's latency is paid once, at the end.
 * So a pipe is never booked ahead of time, and a message that meets no other costs one event.
 *
 * A large transfer goes as chunks, two under way at a time, which wait in each pipe's list. A small
 * message passes those, and cuts into the chunk that the pipe carries after a packet. */
#include "models/network/adaptive.h"

enum { CHUNKS_UNDER_WAY = 2 };

/* Under adaptive routing, room for a route of its own follows it in memory. */
struct chunk {
    struct chunk *next;
    struct passage *passage;
    const struct route *route;
    double bytes;
    sim_time finish;
    int next_pipe;
};

static struct pool chunks;
static double chunk_size, packet_size;

void queue_init(const struct settings *settings, int longest_way)
{
    chunks =
        (struct pool){sizeof(struct chunk) + (longest_way ? route_size(longest_way) : 0), NULL};
    chunk_size = (double)settings->network_chunk_size;
    packet_size = (double)settings->network_packet_size;
}

/* Gives `bytes` the pipe's next turn. Returns when that starts, and raises `finish` to its end. */
static inline sim_time book(const struct route *route, struct pipe *pipe, double bytes,
                            sim_time *finish)
{
    sim_time start = MAX(pipe->busy_until, engine.now);
    sim_time end =
        MIN(start + pipe_time(bytes * route_share(route, pipe), pipe->time_per_byte), TIME_LIMIT);
    if (pipe->shared)
        pipe->busy_until = end;
    *finish = MAX(*finish, end);
    if (link_use_event_wanted() && pipe->link >= 0)
        link_use_event_emit(&(struct link_use_event){pipe->link, (int64_t)bytes, start, end});
    return start;
}

static sim_time book_chunk(struct pipe *pipe, struct chunk *chunk)
{
    if (chunk->passage->is_steered && chunk->next_pipe > 1 &&
        chunk->next_pipe < chunk->route->pipe_count)
        adaptive_chunk_has_come(pipe, chunk->bytes);
    pipe->carrying = chunk;
    return pipe->small_until = book(chunk->route, pipe, chunk->bytes, &chunk->finish);
}

/* A small message goes when the chunk's packet ends, and the chunk ends that much later. Behind
 * other small messages it leaves the chunk an equal share, so that neither kind starves. */
G_GNUC_NO_INLINE static sim_time cut_in(const struct route *route, struct pipe *pipe, double bytes,
                                        sim_time *finish)
{
    sim_time duration = pipe_time(bytes * route_share(route, pipe), pipe->time_per_byte);
    sim_time packet = pipe_time(packet_size, pipe->time_per_byte);
    sim_time start = pipe->small_until > engine.now
                         ? pipe->small_until + MIN(duration, packet)
                         : engine.now + (pipe->busy_until - engine.now) % packet;
    if (start >= pipe->busy_until) {
        pipe->carrying = NULL;
        return book(route, pipe, bytes, finish);
    }
    book(route, pipe, bytes, &pipe->carrying->finish);
    pipe->small_until = MIN(start + duration, TIME_LIMIT);
    *finish = MAX(*finish, pipe->small_until);
    return start;
}

static inline sim_time book_small(const struct route *route, struct pipe *pipe, double bytes,
                                  sim_time *finish)
{
    return G_UNLIKELY(pipe->carrying) ? cut_in(route, pipe, bytes, finish)
                                      : book(route, pipe, bytes, finish);
}

static void book_acknowledgements(const struct route *route, double bytes)
{
    sim_time unused = 0;
    for (int i = 0; i < route->back_count; i++)
        book_small(route, route->pipes[route->pipe_count + i], bytes * CROSS_TRAFFIC_SHARE,
                   &unused);
}

/* Schedules `callback` for `latency` after the passage's last booking, whose turn is at `turn`. */
static inline void after_turn(const struct passage *passage, sim_time turn, sim_time latency,
                              struct callback callback)
{
    struct delay parts[] = {{turn - engine.now, passage_cause(passage, CAUSE_CONTENTION)},
                            {passage->finish - turn, passage_cause(passage, CAUSE_BANDWIDTH)},
                            {latency, passage_cause(passage, CAUSE_LATENCY)}};
    engine_after_parts(parts, G_N_ELEMENTS(parts), callback);
}

static void move_message(void *arg);

/* Books a small message's next pipe. Returns when its turn is. */
static inline sim_time take_turn(struct passage *passage)
{
    const struct route *route = passage->route;
    int index = passage->next_pipe++;
    sim_time turn = index < route->pipe_count
                        ? book_small(route, route->pipes[index], passage->bytes, &passage->finish)
                        : engine.now;
    if (index == 0 && passage->details && passage->details->sent.run)
        after_turn(passage, turn, 0, passage->details->sent);
    return turn;
}

static void wait_for_turn(struct passage *passage, sim_time turn)
{
    engine_at(turn, passage_cause(passage, CAUSE_CONTENTION), CALLBACK(move_message, passage));
    engine_expect(&passage_prefetch);
}

/* Takes a message with a choice of ways up to its last link. Returns whether it may go on now. */
static bool cross_switches(struct passage *passage)
{
    while (passage->next_pipe < passage->route->pipe_count - 1) {
        if (passage->next_pipe == 1)
            adaptive_steer_message(passage);
        else if (passage->next_pipe > 1)
            adaptive_message_has_come(passage);
        sim_time turn = take_turn(passage);
        if (turn == engine.now)
            continue;
        if (passage->next_pipe > 1)
            adaptive_keep_place(passage);
        wait_for_turn(passage, turn);
        return false;
    }
    return adaptive_may_leave(passage, CALLBACK(move_message, passage));
}

/* Returns true if the passage is needed no more: its arrival is an event of the sender's own. */
static bool move_head(struct passage *passage)
{
    if (passage->is_steered && !cross_switches(passage))
        return false;
    bool is_noted = passage->details || passage->traffic != TRAFFIC_RMA;
    sim_time turn = engine.now;
    do {
        if (turn > engine.now) {
            wait_for_turn(passage, turn);
            return false;
        }
        turn = take_turn(passage);
    } while (passage->next_pipe < passage->route->pipe_count);
    after_turn(passage, turn, passage->latency,
               is_noted ? CALLBACK(passage_arrive, passage) : passage->arrived);
    engine_expect(is_noted ? &arrival_prefetch : passage->prefetch);
    return !is_noted;
}

static void move_message(void *arg)
{
    if (move_head(arg))
        passage_free(arg);
}

static void start_chunk(struct passage *passage);
static void move_chunk(void *arg);

static void fetch_for_chunk(const void *chunk)
{
    fetch_bytes(((const struct chunk *)chunk)->passage, sizeof(struct passage));
}

static void fetch_further_for_chunk(const void *chunk)
{
    passage_prefetch.fetch(((const struct chunk *)chunk)->passage);
}

static const struct prefetch chunk_prefetch = {sizeof(struct chunk), fetch_for_chunk,
                                               fetch_further_for_chunk};

static void end_chunk(void *arg)
{
    struct chunk *chunk = arg;
    if (chunk->finish > engine.now) { /* small messages have cut in */
        engine_at(chunk->finish, CAUSE_CONTENTION, CALLBACK(end_chunk, chunk));
        return;
    }
    struct passage *passage = chunk->passage;
    pool_give(&chunks, chunk);
    struct passage_details *details = passage->details;
    details->chunks_under_way--;
    if (details->bytes_to_start > 0)
        start_chunk(passage);
    if (details->chunks_under_way > 0)
        return;
    passage_account(passage, 0);
    struct callback sent = details->sent;
    engine_after(passage->latency + (passage->is_steered ? adaptive_detour(passage) : 0),
                 passage_cause(passage, CAUSE_LATENCY), CALLBACK(passage_arrive, passage));
    engine_expect(&arrival_prefetch);
    callback_run(sent);
}

/* The pipe's waiting list moves up. Small messages may have taken the turn that was expected. */
static void serve_next(void *arg)
{
    struct pipe *pipe = arg;
    if (pipe->carrying && pipe->busy_until > engine.now) {
        engine_at(pipe->busy_until, CAUSE_CONTENTION, CALLBACK(serve_next, pipe));
        return;
    }
    struct chunk *chunk = pipe->first_waiting;
    pipe->first_waiting = chunk->next;
    sim_time turn = book_chunk(pipe, chunk);
    if (pipe->first_waiting)
        engine_at(pipe->busy_until, CAUSE_CONTENTION, CALLBACK(serve_next, pipe));
    if (turn > engine.now && chunk->next_pipe < chunk->route->pipe_count)
        engine_at(turn, CAUSE_CONTENTION, CALLBACK(move_chunk, chunk));
    else
        move_chunk(chunk);
}

static void wait_for(struct pipe *pipe, struct chunk *chunk)
{
    chunk->next = NULL;
    if (pipe->first_waiting) {
        pipe->last_waiting->next = chunk;
    } else {
        pipe->first_waiting = chunk;
        engine_at(pipe->busy_until, CAUSE_CONTENTION, CALLBACK(serve_next, pipe));
    }
    pipe->last_waiting = chunk;
}

static void move_chunk(void *arg)
{
    struct chunk *chunk = arg;
    struct passage *passage = chunk->passage;
    while (chunk->next_pipe < chunk->route->pipe_count) {
        if (chunk->next_pipe == 1 && passage->is_steered)
            chunk->route = adaptive_steer_chunk(passage, chunk->bytes, (struct route *)(chunk + 1));
        struct pipe *pipe = chunk->route->pipes[chunk->next_pipe++];
        if (pipe->first_waiting || pipe->busy_until > engine.now) {
            wait_for(pipe, chunk);
            return;
        }
        book_chunk(pipe, chunk);
    }
    /* Chunks side by side must not beat the rate that the route gives one transfer. */
    sim_time paced = passage->finish + pipe_time(chunk->bytes, passage->route->time_per_byte);
    passage->finish = MIN(MAX(paced, MAX(chunk->finish, engine.now)), TIME_LIMIT);
    engine_at(passage->finish, CAUSE_BANDWIDTH, CALLBACK(end_chunk, chunk));
    engine_expect(&chunk_prefetch);
}

/* Many short messages take turns with other traffic more finely than one long one. */
static double chunk_size_of(const struct passage *passage)
{
    enum { PARTS = 16, SMALLEST = 16384 };
    bool finer = passage->details->is_many_messages;
    return finer ? MIN(MAX(passage->bytes / PARTS, SMALLEST), chunk_size) : chunk_size;
}

static void start_chunk(struct passage *passage)
{
    struct passage_details *details = passage->details;
    /* The envelope and other small remainders ride with the last full chunk. */
    double left = details->bytes_to_start, full = chunk_size_of(passage);
    double bytes = left < 1.125 * full ? left : full;
    struct chunk *chunk = pool_take(&chunks);
    *chunk = (struct chunk){.passage = passage, .route = passage->route, .bytes = bytes};
    details->bytes_to_start -= bytes;
    details->chunks_under_way++;
    move_chunk(chunk);
    book_acknowledgements(passage->route, bytes);
}

void queue_start(struct passage *passage)
{
    if (passage->is_small) {
        passage->finish = engine.now + pipe_time(passage->bytes, passage->route->time_per_byte);
        bool has_left = move_head(passage);
        book_acknowledgements(passage->route, passage->bytes);
        if (has_left)
            passage_free(passage);
        return;
    }
    struct passage_details *details = passage->details;
    details->mark = engine_mark();
    passage->finish = engine.now;
    details->bytes_to_start = passage->bytes;
    details->chunks_under_way = 0;
    while (details->bytes_to_start > 0 && details->chunks_under_way < CHUNKS_UNDER_WAY)
        start_chunk(passage);
}
