/* The simulator's end of what overlay/deeds.h describes. */
#pragma once

#include "base/error.h"
#include "overlay/deeds.h"

/* Starts it the first time. Returns false, with a warning, if children cannot be watched. */
bool supervision_begin(void);

/* For a script, one process makes the pipes and forks. It then has its next child watched, and the
 * fork takes that as the child of its one rank. */
bool supervision_make_pipes(GError **error);
bool supervision_watch_script(GError **error);
void supervision_take_script(void);

struct reported_deed {
    struct deed deed;
    const char *path, *new_path; /* interned */
};

/* Waits in real time for the reply, which is an array of those. */
GArray *supervision_ask(enum deed_request_kind kind, int brood, int released);
