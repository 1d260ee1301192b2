/* What --check finds. */
#pragma once

#include "event/channel.h"
#include "event/site.h"

#define FINDING_KINDS(X) \
    X(RACE, "race") \
    X(BUFFER_CHANGED, "buffer_changed") \
    X(SPANS_REGIONS, "spans_regions") \
    X(LEAK, "leak")

enum finding_kind {
#define X(name, text) FINDING_##name,
    FINDING_KINDS(X)
#undef X
        FINDING_KIND_COUNT
};

/* Emitted once for each kind and pair of source lines, after the message has been printed. */
struct finding_event {
    enum finding_kind kind;
    site_id sites[2]; /* the same one twice, if it has only one */
    const char *message;
};
EVENT_CHANNEL(finding);
