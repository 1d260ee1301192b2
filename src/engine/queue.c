#include "engine/queue.h"

#include "base/fetch.h"

#include <string.h>

enum {
    BLOCK_EVENTS = 21, /* which fill 1 KiB */
    LONGEST_LINE = 96,
    BATCH = 8,
    LOOK_AHEAD = 4 * BATCH,
};

struct queue_block {
    struct queue_block *next;
    struct queued_event events[BLOCK_EVENTS];
};

static struct pool blocks = POOL_OF(struct queue_block);

static inline struct queued_event *add_to_bucket(struct event_queue *queue, sim_time time)
{
    unsigned highest_bit = 63 - (unsigned)__builtin_clzll((uint64_t)(time ^ queue->base) | 1);
    unsigned level = highest_bit / QUEUE_DIGIT_BITS;
    unsigned digit = (unsigned)(time >> (level * QUEUE_DIGIT_BITS)) % QUEUE_DIGITS;
    struct queue_bucket *bucket = &queue->buckets[level][digit];
    if (!bucket->first) {
        struct queue_block *block = pool_take(&blocks);
        *bucket = (struct queue_bucket){block, block, block->events, time, time};
        queue->used_digits[level] |= UINT64_C(1) << digit;
        queue->used_levels |= 1U << level;
    } else if (bucket->end == bucket->last->events + BLOCK_EVENTS) {
        bucket->last = bucket->last->next = pool_take(&blocks);
        bucket->end = bucket->last->events;
    }
    bucket->earliest = MIN(bucket->earliest, time);
    bucket->latest = MAX(bucket->latest, time);
    fetch_line((char *)bucket->end + 2 * (size_t)CACHE_LINE);
    return bucket->end++;
}

static inline int line_length(const struct event_queue *queue)
{
    return queue->end - queue->begin;
}

static inline void make_room_in_line(struct event_queue *queue, int events)
{
    if (queue->end + events <= QUEUE_LINE_ROOM)
        return;
    queue->end = line_length(queue);
    memmove(queue->line, queue->line + queue->begin, (size_t)queue->end * sizeof *queue->line);
    queue->begin = 0;
}

static inline struct queued_event *add_to_line(struct event_queue *queue, sim_time time)
{
    struct queued_event *first = &queue->line[queue->begin], *place = &queue->line[queue->end++];
    for (; place > first && place[-1].time > time; place--)
        *place = place[-1];
    return place;
}

/* For an event that is due before the line's last one. There must be a free place before the line.
 */
static inline struct queued_event *add_near_front(struct event_queue *queue, sim_time time)
{
    struct queued_event *place = &queue->line[--queue->begin];
    for (; place[1].time <= time; place++)
        *place = place[1];
    return place;
}

/* A distant event in the line draws all earlier ones in, and a long line is slow to keep sorted. */
static void dissolve_line(struct event_queue *queue)
{
    for (int i = queue->begin; i < queue->end; i++)
        *add_to_bucket(queue, queue->line[i].time) = queue->line[i];
    queue->begin = queue->end = 0;
    queue->horizon = 0;
    queue->until_fetch = queue->fetched = 0;
}

struct queued_event *event_queue_add(struct event_queue *queue, sim_time time)
{
    if (time < queue->horizon && line_length(queue) >= LONGEST_LINE)
        dissolve_line(queue);
    if (time >= queue->horizon)
        return add_to_bucket(queue, time);
    if (queue->begin > 0 && line_length(queue) > 0 &&
        time < queue->line[(queue->begin + queue->end) / 2].time)
        return add_near_front(queue, time);
    make_room_in_line(queue, 1);
    return add_to_line(queue, time);
}

static inline int first_level(const struct event_queue *queue)
{
    return __builtin_ctz(queue->used_levels);
}

static inline struct queue_bucket *first_bucket(struct event_queue *queue)
{
    int level = first_level(queue);
    return &queue->buckets[level][__builtin_ctzll(queue->used_digits[level])];
}

static inline void empty_first_bucket(struct event_queue *queue)
{
    int level = first_level(queue);
    first_bucket(queue)->first = NULL;
    queue->used_digits[level] &= queue->used_digits[level] - 1;
    if (!queue->used_digits[level])
        queue->used_levels &= ~(1U << level);
}

sim_time event_queue_next_time(struct event_queue *queue)
{
    if (line_length(queue) > 0)
        return queue->line[queue->begin].time;
    return queue->used_levels ? first_bucket(queue)->earliest : TIME_NEVER;
}

static inline const struct queued_event *end_of(const struct queue_bucket *bucket,
                                                const struct queue_block *block)
{
    return block == bucket->last ? bucket->end : block->events + BLOCK_EVENTS;
}

/* Moves the first bucket's events to the levels below, which are empty. Its earliest one must be
 * the next to run. */
static void spread_first_bucket(struct event_queue *queue)
{
    struct queue_bucket bucket = *first_bucket(queue);
    empty_first_bucket(queue);
    queue->base = bucket.earliest;
    /* Ranks that do the same thing do it at the same time, and then no event has to move. */
    if (bucket.earliest == bucket.latest) {
        int digit = (int)(bucket.earliest % QUEUE_DIGITS);
        queue->buckets[0][digit] = bucket;
        queue->used_digits[0] |= UINT64_C(1) << digit;
        queue->used_levels |= 1;
        return;
    }
    for (struct queue_block *block = bucket.first, *next; block; block = next) {
        next = block == bucket.last ? NULL : block->next;
        if (next)
            fetch_bytes(next, sizeof *next);
        const struct queued_event *end = end_of(&bucket, block);
        for (const struct queued_event *event = block->events; event < end; event++)
            *add_to_bucket(queue, event->time) = *event;
        pool_give(&blocks, block);
    }
}

/* The first bucket must have only one block, or only events for the present. */
static inline void line_up_first_block(struct event_queue *queue)
{
    struct queue_bucket *bucket = first_bucket(queue);
    struct queue_block *block = bucket->first;
    const struct queued_event *end = end_of(bucket, block);
    make_room_in_line(queue, BLOCK_EVENTS);
    for (const struct queued_event *event = block->events; event < end; event++)
        *add_to_line(queue, event->time) = *event;
    if (block == bucket->last) {
        queue->horizon = bucket->latest + 1;
        empty_first_bucket(queue);
    } else {
        queue->horizon = bucket->latest;
        bucket->first = block->next;
        fetch_bytes(block->next, sizeof *block);
    }
    pool_give(&blocks, block);
}

FETCHER void fetch_first(const struct queued_event *event)
{
    const char *arg = event->callback.arg;
    size_t last = event->prefetch->bytes - 1;
    fetch_bytes(event->path, sizeof *event->path);
    fetch_line(arg);
    for (size_t offset = CACHE_LINE; offset < PREFETCH_MOST_BYTES; offset += CACHE_LINE)
        fetch_line((const void *)((uintptr_t)arg + MIN(offset, last)));
}

static inline void fetch_second(const struct queued_event *event)
{
    if (event->prefetch->fetch)
        event->prefetch->fetch(event->callback.arg);
}

static inline void fetch_third(const struct queued_event *event)
{
    if (event->prefetch->fetch_further)
        event->prefetch->fetch_further(event->callback.arg);
}

static void lengthen_line(struct event_queue *queue)
{
    while (queue->used_levels && line_length(queue) < LOOK_AHEAD) {
        const struct queue_bucket *bucket = first_bucket(queue);
        if (bucket->first == bucket->last || bucket->latest == queue->base)
            line_up_first_block(queue);
        else if (line_length(queue) == 0)
            spread_first_bucket(queue);
        else
            break;
    }
}

/* A fetch that misses the TLB holds up all that follows it, but for other fetches. So each stage of
 * a prefetch is done for a batch of events in a row, one batch earlier than the next stage. */
static void fetch_ahead(struct event_queue *queue)
{
    int known = MIN(line_length(queue), queue->fetched);
    lengthen_line(queue);
    const struct queued_event *line = &queue->line[queue->begin];
    int length = MIN(line_length(queue), LOOK_AHEAD);
    for (int i = known; i < length; i++)
        fetch_first(&line[i]);
    for (int i = MIN(known, 2 * BATCH); i < MIN(length, 3 * BATCH); i++)
        fetch_second(&line[i]);
    for (int i = MIN(known, BATCH); i < MIN(length, 2 * BATCH); i++)
        fetch_third(&line[i]);
    queue->until_fetch = MIN(length, BATCH);
    queue->fetched = length - queue->until_fetch;
}

const struct queued_event *event_queue_take(struct event_queue *queue)
{
    if (queue->until_fetch == 0)
        fetch_ahead(queue);
    if (line_length(queue) == 0)
        return NULL;
    queue->until_fetch--;
    return &queue->line[queue->begin++];
}
