#include "engine/queue.h"

void event_queue_add(struct event_queue *queue, struct queued_event *event)
{
    uint64_t differing = (uint64_t)(event->time ^ queue->last) | 1;
    int level = (63 - __builtin_clzll(differing)) / QUEUE_DIGIT_BITS;
    int digit = (int)(event->time >> (level * QUEUE_DIGIT_BITS)) & (QUEUE_DIGITS - 1);
    struct queue_bucket *bucket = &queue->buckets[level][digit];
    event->next = NULL;
    if (bucket->first) {
        bucket->last->next = event;
        bucket->last = event;
        bucket->earliest = MIN(bucket->earliest, event->time);
        return;
    }
    *bucket = (struct queue_bucket){event, event, event->time};
    queue->used_digits[level] |= UINT64_C(1) << digit;
    queue->used_levels |= 1U << level;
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

struct queued_event *event_queue_take(struct event_queue *queue)
{
    if (!queue->used_levels)
        return NULL;
    int level = __builtin_ctz(queue->used_levels);
    struct queue_bucket *bucket = first_bucket(queue, level);
    struct queued_event *event = bucket->first;
    queue->last = bucket->earliest;
    if (!event->next) {
        empty_first_bucket(queue, level);
        return event;
    }
    if (level == 0) {
        bucket->first = event->next;
        return event;
    }
    empty_first_bucket(queue, level);
    for (struct queued_event *next; event; event = next) {
        next = event->next;
        event_queue_add(queue, event);
    }
    return event_queue_take(queue);
}
