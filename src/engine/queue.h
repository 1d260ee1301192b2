/* The pending events: a radix queue, which relies on the clock never going back. An event sits in
 * the bucket of the highest 6-bit digit in which its time differs from the last one taken, and
 * moves down at most once per digit. Equal times keep their order.
 *
 * A large run is bound by cache misses. So events lie side by side, and the queue asks the
 * processor for their memory shortly before they are due. */
#pragma once

#include "base/callback.h"
#include "event/path.h"

#include <stdbool.h>

struct queued_event {
    sim_time time;
    struct callback callback;
    struct path *path;
    const void *expected[2]; /* see engine_expect */
    site_id site;
};

enum { QUEUE_DIGIT_BITS = 6, QUEUE_DIGITS = 1 << QUEUE_DIGIT_BITS, QUEUE_LEVELS = 11 };

/* All zero is an empty queue. */
struct event_queue {
    sim_time last;
    uint32_t used_levels;
    int warm_levels; /* the memory of the events in levels below this has been asked for */
    uint64_t used_digits[QUEUE_LEVELS];
    struct queue_bucket {
        struct queue_block *first, *last;
        sim_time earliest, latest;
        uint32_t begin, end; /* of the events in the first block, and in the last */
    } buckets[QUEUE_LEVELS][QUEUE_DIGITS];
};

/* Returns the place for an event at that time, to be filled in at once. The time must not be
 * before that of the last one taken. */
struct queued_event *event_queue_add(struct event_queue *queue, sim_time time);

/* TIME_NEVER if the queue is empty. */
sim_time event_queue_next_time(struct event_queue *queue);

/* False if the queue is empty. */
bool event_queue_take(struct event_queue *queue, struct queued_event *event);
