/* The pending events: a radix queue, which relies on the clock never going back. An event sits in
 * the bucket of the highest 6-bit digit in which its time differs from the last one taken, and
 * moves down at most once per digit. Equal times keep their order. */
#pragma once

#include "base/callback.h"
#include "event/path.h"

struct queued_event {
    struct queued_event *next;
    sim_time time;
    struct callback callback;
    struct path *path;
    site_id site;
};

enum { QUEUE_DIGIT_BITS = 6, QUEUE_DIGITS = 1 << QUEUE_DIGIT_BITS, QUEUE_LEVELS = 11 };

/* All zero is an empty queue. */
struct event_queue {
    sim_time last;
    uint32_t used_levels;
    uint64_t used_digits[QUEUE_LEVELS];
    struct queue_bucket {
        struct queued_event *first, *last;
        sim_time earliest;
    } buckets[QUEUE_LEVELS][QUEUE_DIGITS];
};

/* The event's time must not be before that of the last one taken. */
void event_queue_add(struct event_queue *queue, struct queued_event *event);

/* TIME_NEVER if the queue is empty. */
sim_time event_queue_next_time(struct event_queue *queue);

/* NULL if the queue is empty. */
struct queued_event *event_queue_take(struct event_queue *queue);
