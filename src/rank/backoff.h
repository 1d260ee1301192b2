/* Backing off. A rank that looks for something again and again pauses for a fixed part of what it
 * has waited so far. So a long wait costs few events, and ends late by that part at most. */
#pragma once

#include "base/simtime.h"

#include <glib.h>

struct backoff {
    int part; /* 16 for a sixteenth */
    sim_time shortest, longest;
};

static inline sim_time backoff_pause(struct backoff rule, sim_time waited)
{
    return CLAMP(waited / rule.part, rule.shortest, rule.longest);
}
