/* Links, targets and servers are booked ahead of time, and the run may end before a booking does.
 * A ledger holds each back until it is known how much of it lies within the run. */
#pragma once

#include "base/simtime.h"

#include <stdbool.h>
#include <stdint.h>

/* It waits from `arrival` to `start`, and is served from then to `end`. */
struct booking {
    sim_time arrival, start, end;
    int64_t bytes;
    int seeks;
    bool write;
};

/* Counts a booking, of which what lies after `until` did not happen. */
typedef void booking_counter(void *resource, const struct booking *booking, sim_time until);

/* The bookings of one resource. All zero is an empty one. */
struct ledger {
    struct ledger_entry *first, *last;
};

/* Adds one, and counts those that are over. */
void ledger_add(struct ledger *ledger, struct booking booking, booking_counter *count,
                void *resource);

/* Counts the rest, when the run has ended. */
void ledger_close(struct ledger *ledger, booking_counter *count, void *resource);

static inline sim_time booking_waited(const struct booking *booking, sim_time until)
{
    return (booking->start < until ? booking->start : until) - booking->arrival;
}

static inline sim_time booking_served(const struct booking *booking, sim_time until)
{
    sim_time end = booking->end < until ? booking->end : until;
    return end > booking->start ? end - booking->start : 0;
}
