#include "engine/queue.h"

enum {
    BLOCK_EVENTS = 18,    /* which fill 1 KiB */
    MOST_WARM_BLOCKS = 8, /* what more events work on would leave the cache before they run */
    CACHE_LINE = 64,
    ARGUMENT_LINES = 3,
    EXPECTED_LINES = 2,
};

struct queue_block {
    struct queue_block *next;
    struct queued_event events[BLOCK_EVENTS];
};

static struct pool blocks = POOL_OF(struct queue_block);

static inline struct queued_event *add(struct event_queue *queue, sim_time time)
{
    uint64_t differing = (uint64_t)(time ^ queue->last) | 1;
    int level = (63 - __builtin_clzll(differing)) / QUEUE_DIGIT_BITS;
    int digit = (int)(time >> (level * QUEUE_DIGIT_BITS)) & (QUEUE_DIGITS - 1);
    struct queue_bucket *bucket = &queue->buckets[level][digit];
    if (!bucket->first) {
        struct queue_block *block = pool_take(&blocks);
        *bucket = (struct queue_bucket){block, block, time, time, 0, 0};
        queue->used_digits[level] |= UINT64_C(1) << digit;
        queue->used_levels |= 1U << level;
    } else if (bucket->end == BLOCK_EVENTS) {
        bucket->last = bucket->last->next = pool_take(&blocks);
        bucket->end = 0;
    }
    bucket->earliest = MIN(bucket->earliest, time);
    bucket->latest = MAX(bucket->latest, time);
    return &bucket->last->events[bucket->end++];
}

struct queued_event *event_queue_add(struct event_queue *queue, sim_time time)
{
    return add(queue, time);
}

static struct queue_bucket *first_bucket(struct event_queue *queue, int level)
{
    return &queue->buckets[level][__builtin_ctzll(queue->used_digits[level])];
}

static void empty_first_bucket(struct event_queue *queue, int level)
{
    first_bucket(queue, level)->first = NULL;
    queue->used_digits[level] &= queue->used_digits[level] - 1;
    if (!queue->used_digits[level])
        queue->used_levels &= ~(1U << level);
}

sim_time event_queue_next_time(struct event_queue *queue)
{
    if (!queue->used_levels)
        return TIME_NEVER;
    return first_bucket(queue, __builtin_ctz(queue->used_levels))->earliest;
}

static uint32_t end_of(const struct queue_bucket *bucket, const struct queue_block *block)
{
    return block == bucket->last ? bucket->end : BLOCK_EVENTS;
}

/* Always inline, as a compiler drops calls of a function that only prefetches. */
__attribute__((always_inline)) static inline void warm_lines(const void *address, size_t lines)
{
#pragma GCC unroll 16
    for (size_t line = 0; line < lines; line++)
        __builtin_prefetch((const void *)((uintptr_t)address + line * CACHE_LINE));
}

__attribute__((always_inline)) static inline void warm(const struct queued_event *event)
{
    warm_lines(event->path, sizeof(struct path) / CACHE_LINE);
    warm_lines(event->callback.arg, ARGUMENT_LINES);
    for (size_t i = 0; i < G_N_ELEMENTS(event->expected); i++)
        if (event->expected[i])
            warm_lines(event->expected[i], EXPECTED_LINES);
}

static bool is_small(const struct queue_bucket *bucket)
{
    const struct queue_block *block = bucket->first;
    for (int count = 1; count < MOST_WARM_BLOCKS && block != bucket->last; count++)
        block = block->next;
    return block == bucket->last;
}

/* Moves the events of a level's first bucket to the levels below, which are empty. */
static void spread_first_bucket(struct event_queue *queue, int level)
{
    struct queue_bucket bucket = *first_bucket(queue, level);
    empty_first_bucket(queue, level);
    bool warms = level >= queue->warm_levels && is_small(&bucket);
    if (level >= queue->warm_levels)
        queue->warm_levels = warms ? level : 0;
    for (struct queue_block *block = bucket.first, *next; block; block = next) {
        next = block == bucket.last ? NULL : block->next;
        if (next)
            warm_lines(next, sizeof *next / CACHE_LINE + 1);
        for (uint32_t i = 0, end = end_of(&bucket, block); i < end; i++) {
            if (warms)
                warm(&block->events[i]);
            *add(queue, block->events[i].time) = block->events[i];
        }
        pool_give(&blocks, block);
    }
}

/* Ranks that do the same thing do it at the same time, and then no event has to move. */
static void lower_first_bucket(struct event_queue *queue, int level)
{
    struct queue_bucket bucket = *first_bucket(queue, level);
    empty_first_bucket(queue, level);
    if (level >= queue->warm_levels)
        for (uint32_t i = 0, end = end_of(&bucket, bucket.first); i < end; i++)
            warm(&bucket.first->events[i]);
    int digit = (int)bucket.earliest & (QUEUE_DIGITS - 1);
    queue->buckets[0][digit] = bucket;
    queue->used_digits[0] = UINT64_C(1) << digit;
    queue->used_levels |= 1;
}

static void take_from(struct event_queue *queue, int level, struct queued_event *event)
{
    struct queue_bucket *bucket = first_bucket(queue, level);
    struct queue_block *block = bucket->first;
    *event = block->events[bucket->begin];
    if (block != bucket->last && bucket->begin < end_of(bucket, block->next)) {
        warm(&block->next->events[bucket->begin]);
        if (block->next != bucket->last)
            __builtin_prefetch(&block->next->next->events[bucket->begin]);
    }
    if (++bucket->begin < end_of(bucket, block))
        return;
    if (block == bucket->last) {
        empty_first_bucket(queue, level);
    } else {
        bucket->first = block->next;
        bucket->begin = 0;
    }
    pool_give(&blocks, block);
}

bool event_queue_take(struct event_queue *queue, struct queued_event *event)
{
    while (queue->used_levels) {
        int level = __builtin_ctz(queue->used_levels);
        const struct queue_bucket *bucket = first_bucket(queue, level);
        queue->last = bucket->earliest;
        if (level == 0 || (bucket->first == bucket->last && bucket->end == 1)) {
            take_from(queue, level, event);
            return true;
        }
        if (bucket->earliest == bucket->latest)
            lower_first_bucket(queue, level);
        else
            spread_first_bucket(queue, level);
    }
    return false;
}
