/* Plays a member's schedule on the network model, as sizes only. It runs in events, so a rank's
 * fiber wakes once for a whole collective. */
#pragma once

#include "mpi/coll/meeting.h"

/* Goes on by itself, and calls meeting_schedule_ended after the last round. */
void player_start(struct seat *seat);

/* Frees messages that the seat never asked for. */
void player_forget(struct seat *seat);

static inline enum traffic player_traffic(const struct meeting *meeting)
{
    return meeting->agenda.cost.for_io ? TRAFFIC_EXCHANGE : TRAFFIC_COLLECTIVE;
}

/* What the processor time of its messages counts as. */
static inline enum cause player_cause(const struct meeting *meeting)
{
    return meeting->agenda.cost.for_io ? CAUSE_EXCHANGE : CAUSE_SOFTWARE;
}
