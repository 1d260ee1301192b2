/* The simulator's end of what overlay/deeds.h describes. */
#pragma once

#include "overlay/deeds.h"

#include <glib.h>

/* Starts it the first time. Returns false, with a warning, if children cannot be watched. */
bool supervision_begin(void);

struct reported_deed {
    struct deed deed;
    const char *path, *new_path; /* interned */
};

/* Waits in real time for the reply, which is an array of those. */
GArray *supervision_ask(enum deed_request_kind kind, int brood, int released);
