/* The pending events. Equal times keep their order, and the clock never goes back.
 *
 * The next few stand in a sorted line, so their memory can be fetched before they are due. The rest
 * are in a radix queue: each in the bucket of the highest 6-bit digit in which its time differs
 * from `base`. The first bucket joins the line if it is small, and is otherwise spread over the
 * levels below it. */
#pragma once

#include "engine/engine.h"

struct queued_event {
    sim_time time;
    struct callback callback;
    struct path *path;
    const struct prefetch *prefetch;
    site_id site;
};

enum {
    QUEUE_DIGIT_BITS = 6,
    QUEUE_DIGITS = 1 << QUEUE_DIGIT_BITS,
    QUEUE_LEVELS = 11,
    QUEUE_LINE_ROOM = 256,
};

/* All zero is an empty queue. */
struct event_queue {
    sim_time base;
    sim_time horizon; /* the line has all events before it, and none after it */
    int begin, end;   /* of the line */
    int until_fetch;  /* events that are taken before more memory is fetched */
    int fetched;      /* of those that are then left, how many have had their first fetch */
    uint32_t used_levels;
    uint64_t used_digits[QUEUE_LEVELS];
    struct queued_event line[QUEUE_LINE_ROOM];
    struct queue_bucket {
        struct queue_block *first, *last;
        struct queued_event *end; /* in the last block */
        sim_time earliest, latest;
    } buckets[QUEUE_LEVELS][QUEUE_DIGITS];
};

/* Returns the place for an event at that time, to be filled in before the queue is used again. The
 * time must not be before that of the last one taken. */
struct queued_event *event_queue_add(struct event_queue *queue, sim_time time);

/* TIME_NEVER if the queue is empty. */
sim_time event_queue_next_time(struct event_queue *queue);

/* NULL if the queue is empty. The result is good until the queue is used again. */
const struct queued_event *event_queue_take(struct event_queue *queue);
